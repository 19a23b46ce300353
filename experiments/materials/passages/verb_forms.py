"""Which form a verb is in, where its spelling leaves that open, and its competitors in the same form."""

import re
from collections.abc import Sequence

from experiments.materials.inflection import stated_form
from experiments.materials.passages.settings import Conjugation
from experiments.materials.words import BE, HAVE, Word, plain

NOT_BEFORE_A_VERB = re.compile(
    r"an?|the|my|your|his|its|our|their|every|another|per|long|short|quick|brisk|hard|good|nice|easy"
    r"|minutes?|hours?|miles?"
)
BEFORE_A_BASE = re.compile(
    r"to|can|could|will|would|shall|should|may|might|must|ca|wo|'ll|do|does|did|please|let|lets"
)
ADVERB = re.compile(
    r"\w+ly|not|n't|never|ever|just|already|also|always|often|still|even|all|both|now|then|since|long|once"
)
PRONOUN = re.compile(r"i|you|he|she|it|we|they|(any|every|some)(one|body)")
GET = re.compile(r"gets?|got|gotten|getting")


def may_be_verb(words: Sequence[Word], place: int) -> bool:
    """Without tags, the word before has to tell `a walk` from `they walk`."""
    if not place:
        return True
    before, text = words[place - 1].text, words[place].text
    is_name = text.istitle() and before[-1].isalnum()
    return not is_name and not NOT_BEFORE_A_VERB.fullmatch(plain(before))


def tag_of(words: Sequence[Word], place: int, forms: Conjugation) -> str | None:
    """The Penn tag, with VB for VBP too. None where neither the corpus nor an auxiliary settles it."""
    word = words[place]
    possible = [tag for tag, spellings in forms.items() if plain(word.text) in spellings]
    if len(possible) == 1:
        return possible[0]
    features = word.token.features
    is_base = (
        features.get("VerbForm") == "Inf" or features.get("Tense") == "Pres" or "Imp" in features.values()
    )
    stated = stated_form(word.token, "VERB") or "VB" * is_base
    if (stated := stated.replace("VBP", "VB")) in possible:
        return stated
    auxiliary = _auxiliary([plain(each.text) for each in words[:place]])
    # 'd is `had` or `would`, and only `had` fits a word that cannot be a base form.
    if auxiliary == "'d" and {"VB", "VBN"} <= set(possible):
        return None
    if "VBN" in possible and any(each.fullmatch(auxiliary) for each in (HAVE, BE, GET)):
        return "VBN"
    if "VB" in possible and BEFORE_A_BASE.fullmatch(auxiliary):
        return "VB"
    finite = [tag for tag in possible if tag != "VBN"]
    return finite[0] if len(finite) == 1 else None


def _auxiliary(before: list[str]) -> str:
    """The word where an auxiliary would stand: before any adverbs, and before the subject of a question."""
    rest = [word for word in before if not ADVERB.fullmatch(word)]
    if rest[-2:] == ["let", "'s"]:
        return "let"
    asks = len(rest) == 2 or (len(rest) > 2 and re.fullmatch(r"\W+|wh\w+|how|nor|neither", rest[-3]))
    if asks and PRONOUN.fullmatch(rest[-1]) and not (BE.fullmatch(rest[-2]) or GET.fullmatch(rest[-2])):
        return rest[-2]
    return rest[-1] if rest else ""


def cased_like(model: str, form: str) -> str:
    return form.upper() if model.isupper() else form.capitalize() if model[0].isupper() else form
