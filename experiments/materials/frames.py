"""A verb's syntactic frame, from a Universal Dependencies parse."""

import re

from analysis.formats.conllu import Sentence, Token

COLUMNS = ("complement", "embedded_subject", "has_object", "has_oblique")
WH_WORD = re.compile(r"who|whom|whose|what|which|when|where|why|how")
CASES = {
    **dict.fromkeys(("i", "he", "she", "we", "they"), "nominative"),
    **dict.fromkeys(("me", "him", "her", "us", "them"), "accusative"),
}


def frame_of(sentence: Sentence, verb: Token) -> dict[str, str]:
    """Empty for a sentence without a parse."""
    if not (verb.head and verb.deprel):
        return {}
    clause = next(iter(_dependents(sentence, verb, "ccomp", "xcomp")), None)
    objects = _dependents(sentence, verb, "obj", "dobj", "iobj")
    obliques = _dependents(sentence, verb, "obl", "nmod")
    subjects = _dependents(sentence, clause, "expl", "nsubj", "nsubjpass", "csubj") if clause else []
    return {
        "complement": _kind(sentence, clause) if clause else "noun phrase" if objects else "none",
        "embedded_subject": CASES.get(subjects[0].form.lower(), "caseless") if subjects else "none",
        "has_object": "yes" if objects else "no",
        "has_oblique": "yes" if any(_dependents(sentence, each, "case") for each in obliques) else "no",
    }


def _dependents(sentence: Sentence, head: Token, *relations: str) -> list[Token]:
    return [
        word for word in sentence.words if word.head == head.id and word.deprel.split(":")[0] in relations
    ]


def _kind(sentence: Sentence, clause: Token) -> str:
    marks = {word.form.lower() for word in _dependents(sentence, clause, "mark")}
    if marks & {"if", "whether"}:
        return "polar question"
    if _opens_with_wh(sentence, clause):
        return "wh question"
    if marks & {"to", "na", "ta"}:
        return "infinitive"
    if "that" in marks:
        return "that clause"
    if clause.deprel.startswith("ccomp"):
        return "bare clause"
    is_gerund = clause.xpos == "VBG" or (clause.upos == "VERB" and clause.form.lower().endswith("ing"))
    return "gerund" if is_gerund else "small clause"


def _opens_with_wh(sentence: Sentence, clause: Token) -> bool:
    """A wh-word that has moved out past the verb, as in `Who do you think left?`, makes no question of it."""
    inside = {clause.id}
    while grown := {word.id for word in sentence.words if word.head in inside} - inside:
        inside |= grown
    own = (word for word in sentence.words if word.id in inside and word.upos not in ("PUNCT", "ADP"))
    first = next(own, clause)
    return bool(WH_WORD.fullmatch(first.form.lower())) and int(first.id) > int(clause.head)
