"""Which form a verb is in, where its spelling leaves that open, and its competitors in the same form."""

import re
from collections.abc import Sequence

from analysis.coding.lexicon import verb_lemmas
from experiments.materials.inflection import conjugation, stated_form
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
OPENS_A_QUESTION = re.compile(r"\W+|wh\w+|how|nor|neither")
GET = re.compile(r"gets?|got|gotten|getting")


def may_be_verb(words: Sequence[Word], place: int) -> bool:
    """Guess from the previous word, in untagged text, whether this is `a walk` or `they walk`."""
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
    stated = stated_form(word.token, "VERB") or ("VB" if is_base else "")
    if (stated := stated.replace("VBP", "VB")) in possible:
        return stated
    before = [text for each in words[:place] if not ADVERB.fullmatch(text := plain(each.text))]
    auxiliary = _auxiliary(before)
    # 'd is `had` or `would`, and only `had` fits a word that cannot be a base form.
    if auxiliary == "'d" and {"VB", "VBN"} <= set(possible):
        return None
    if "VBN" in possible and any(each.fullmatch(auxiliary) for each in (HAVE, BE, GET)):
        return "VBN"
    if "VB" in possible and BEFORE_A_BASE.fullmatch(auxiliary):
        return "VB"
    if "VBN" in possible and _may_lean_on_an_earlier_auxiliary(before):
        return None
    finite = [tag for tag in possible if tag != "VBN"]
    return finite[0] if len(finite) == 1 else None


def _may_lean_on_an_earlier_auxiliary(before: list[str]) -> bool:
    """As in `has eaten and come`, `has, at last, come` and `Has the man come?`"""
    for at, word in enumerate(before[:-1]):
        if HAVE.fullmatch(word) or BE.fullmatch(word):
            since = before[at + 1 :]
            if since[-1] in ("and", "or", "but", ",") and (since[0] == "," or _is_participle(since[0])):
                return True
            asks = not at or OPENS_A_QUESTION.fullmatch(before[at - 1])
            if asks and not (PRONOUN.fullmatch(since[-1]) or any(map(_is_participle, since))):
                return True
    return False


def _is_participle(word: str) -> bool:
    return any(word in conjugation(lemma)["VBN"] for lemma in verb_lemmas(word))


def _auxiliary(rest: list[str]) -> str:
    """Return the word in the auxiliary's position. `rest` is the words before the verb, less adverbs."""
    if rest[-2:] == ["let", "'s"]:
        return "let"
    asks = len(rest) == 2 or (len(rest) > 2 and OPENS_A_QUESTION.fullmatch(rest[-3]))
    if asks and PRONOUN.fullmatch(rest[-1]) and not (BE.fullmatch(rest[-2]) or GET.fullmatch(rest[-2])):
        return rest[-2]
    return rest[-1] if rest else ""


def cased_like(model: str, form: str) -> str:
    return form.upper() if model.isupper() else form.capitalize() if model[0].isupper() else form
