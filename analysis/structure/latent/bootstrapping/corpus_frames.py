"""Each use of a verb in a parsed corpus, with the properties of its frame that White (2015) counts."""

from collections.abc import Iterable, Iterator

import pandas as pd

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Sentence, Token
from analysis.formats.conllu.verb_frames import SUBJECTS, WH_WORD, dependents, frame_of, subject_case

ASSERT = "ASSERT"
FRAME = ("subject", "passive", "objects", "oblique", "complement", "embedded_subject")
FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")


def verb_uses(sentences: Iterable[Sentence]) -> pd.DataFrame:
    """Return a row for each verb token, and a row for ASSERT for each declarative main clause."""
    uses = pd.DataFrame(
        (use for each in sentences for use in _uses(each)), columns=["verb", *FRAME], dtype="str"
    )
    if not (uses["verb"] != ASSERT).any():
        raise FlorpError(
            "The corpus has no parsed verb. Frames need Universal Dependencies: VERB in the UPOS column, "
            "and the columns HEAD and DEPREL.",
            code="no_parsed_verb",
        )
    return uses


def _uses(sentence: Sentence) -> Iterator[dict[str, str]]:
    for word in sentence.words:
        if word.upos == "VERB" and (frame := frame_of(sentence, word)):
            relations = {each.deprel for each in sentence.words if each.head == word.id}
            expletives = dependents(sentence, word, "expl")
            objects = len(dependents(sentence, word, "obj", "dobj", "iobj"))
            yield {
                "verb": (word.lemma or word.form).lower(),
                # Only expletives are recorded. The verb does not select an ordinary or a missing subject.
                "subject": expletives[0].form.lower() if expletives else "none",
                "passive": "yes" if relations & {"aux:pass", "auxpass", "nsubj:pass", "nsubjpass"} else "no",
                "objects": str(min(objects, 2) or "none"),
                "oblique": frame["has_oblique"],
                "complement": frame["complement"].replace("noun phrase", "none"),
                "embedded_subject": frame["embedded_subject"],
            }
        if word.head == "0" and _is_declarative(sentence, word):
            case = subject_case(sentence, word)
            plain = {"subject": "none", "passive": "no", "objects": "none", "oblique": "no"}
            yield plain | {"verb": ASSERT, "complement": "bare clause", "embedded_subject": case}


def _is_declarative(sentence: Sentence, root: Token) -> bool:
    """Whether the clause is tensed, has a subject and no complementizer, and is not a question."""
    subjects = dependents(sentence, root, *SUBJECTS)
    helpers = dependents(sentence, root, "aux", "auxpass", "cop")
    if not subjects or dependents(sentence, root, "mark") or not any(map(_is_finite, [root, *helpers])):
        return False
    marks = "".join(word.form for word in dependents(sentence, root, "punct")) + sentence.words[-1].form
    inverted = any(int(helper.id) < int(subjects[0].id) for helper in helpers)
    return not ("?" in marks or "？" in marks or inverted or WH_WORD.fullmatch(subjects[0].form.lower()))


def _is_finite(word: Token) -> bool:
    if form := word.features.get("VerbForm"):
        return form == "Fin"
    # Without a tag that says otherwise, a verb with a subject is taken to be tensed.
    return word.xpos in FINITE_TAGS or (word.upos in ("VERB", "AUX") and not word.xpos.startswith("VB"))
