"""Which words may be adpositions or possessives: by their tags in any language, or by English word lists."""

import re
from collections.abc import Iterable, Sequence

from analysis.formats.conllu.sentences import Token


def _listed(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


PREPOSITIONS = _listed("""
    aboard about above abroad across after against ago ahead along alongside amid amidst among amongst apart
    around as aside at atop away back before behind below beneath beside besides between beyond by despite
    down during except for forward from home in inside into like near nearby of off on onto opposite out
    outside over past per since than through throughout thru till to together toward towards under
    underneath unlike until unto up upon versus via vs with within without @
""")
POSSESSIVES = _listed("my your his her its our their whose 's ’s")
MULTIWORDS = _listed("""
    according_to ahead_of along_with apart_from as_for as_of as_soon_as aside_from at_all at_least
    because_of close_to due_to except_for in_between in_front_of in_order_to in_spite_of instead_of next_to
    on_behalf_of on_top_of other_than out_of outside_of prior_to rather_than regardless_of such_as thanks_to
""")
NOT_POSSESSORS = _listed("he she it that there here what who where how let")
ADPOSITIONAL_TAGS = {"ADP", "SCONJ", "PART", "ADV", "SYM"}


def is_possessive(word: Token) -> bool:
    return "Poss=Yes" in word.feats or word.xpos in ("PRP$", "WP$", "POS")


def candidate_spans(
    words: Sequence[Token], other_units: Iterable[tuple[int, ...]], language: str
) -> list[tuple[int, ...]]:
    english = re.split(r"[-_]", language.lower())[0] in ("en", "eng", "english")
    taken = {token for unit in other_units for token in unit}
    forms = [word.form.lower() for word in words]
    fixed: dict[int, list[int]] = {}
    for number, word in enumerate(words, 1):
        if word.deprel == "fixed" and word.head:
            fixed.setdefault(int(word.head), []).append(number)
    spans = []
    for number, word in enumerate(words, 1):
        options = _english_multiwords(forms, number) if english else []
        unit = tuple(sorted([number, *fixed.get(number, ())]))
        if unit[1:] and any(_by_tags(words[token - 1]) for token in unit):
            options.append(unit)
        if _by_tags(word) or (english and _by_english_form(word, forms, number)):
            options.append((number,))
        if span := next((each for each in options if taken.isdisjoint(each)), None):
            spans.append(span)
            taken.update(span)
    return sorted(spans)


def _by_tags(word: Token) -> bool:
    marks_case = word.deprel.partition(":")[0] == "case" and word.upos != "PUNCT"
    return word.upos == "ADP" or marks_case or is_possessive(word) or word.deprel == "compound:prt"


def _english_multiwords(forms: list[str], number: int) -> list[tuple[int, ...]]:
    ends = (end for end in (number + 2, number + 1) if end <= len(forms))
    return [tuple(range(number, end + 1)) for end in ends if " ".join(forms[number - 1 : end]) in MULTIWORDS]


def _by_english_form(word: Token, forms: list[str], number: int) -> bool:
    form, before = forms[number - 1], forms[number - 2] if number > 1 else ""
    if word.upos:
        untold = word.upos in ("PRON", "DET", "PART") and not (word.feats or word.xpos)
        return (word.upos in ADPOSITIONAL_TAGS and form in PREPOSITIONS) or (untold and form in POSSESSIVES)
    if form in ("'s", "’s"):
        return before not in NOT_POSSESSORS
    return form in PREPOSITIONS or form in POSSESSIVES or (form in ("'", "’") and before.endswith("s"))
