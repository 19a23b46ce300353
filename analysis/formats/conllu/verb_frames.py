"""A verb's syntactic frame, from a Universal Dependencies parse."""

import re

from analysis.formats.conllu.sentences import Sentence, Token

COLUMNS = ("complement", "embedded_subject", "has_object", "has_oblique")
SUBJECTS = ("expl", "nsubj", "nsubjpass", "csubj")
WH_WORD = re.compile(r"who|whom|whose|what|which|when|where|why|how")
CASES = {
    **dict.fromkeys(("i", "he", "she", "we", "they"), "nominative"),
    **dict.fromkeys(("me", "him", "her", "us", "them"), "accusative"),
}


def frame_of(sentence: Sentence, verb: Token) -> dict[str, str]:
    """The verb's value for each of COLUMNS, or an empty dict if the sentence has no parse."""
    if not (verb.head and verb.deprel):
        return {}
    clause = next(iter(dependents(sentence, verb, "ccomp", "xcomp")), None)
    objects = dependents(sentence, verb, "obj", "dobj", "iobj")
    obliques = dependents(sentence, verb, "obl", "nmod")
    return {
        "complement": _kind(sentence, clause) if clause else "noun phrase" if objects else "none",
        "embedded_subject": subject_case(sentence, clause) if clause else "none",
        "has_object": "yes" if objects else "no",
        "has_oblique": "yes" if any(dependents(sentence, each, "case") for each in obliques) else "no",
    }


def subject_case(sentence: Sentence, clause: Token) -> str:
    subjects = dependents(sentence, clause, *SUBJECTS)
    return CASES.get(subjects[0].form.lower(), "caseless") if subjects else "none"


def dependents(sentence: Sentence, head: Token, *relations: str) -> list[Token]:
    return [
        word for word in sentence.words if word.head == head.id and word.deprel.split(":")[0] in relations
    ]


def _kind(sentence: Sentence, clause: Token) -> str:
    marks = {word.form.lower() for word in dependents(sentence, clause, "mark")}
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
    """A wh-word before the main verb, as in `Who do you think left?`, does not count."""
    inside = {clause.id}
    while grown := {word.id for word in sentence.words if word.head in inside} - inside:
        inside |= grown
    own = (word for word in sentence.words if word.id in inside and word.upos not in ("PUNCT", "ADP"))
    first = next(own, clause)
    return bool(WH_WORD.fullmatch(first.form.lower())) and int(first.id) > int(clause.head)
