"""English inflection: which form a word is in, and the same form of a made-up word."""

from functools import cache

from analysis.coding.lexicon import lemmas, regular_forms
from analysis.formats.conllu.sentences import Token
from analysis.formats.conllu.tags import PENN

VERB_FORMS = {
    **{"VB": "base", "VBP": "base", "VBZ": "third singular", "VBD": "past"},
    **{"VBN": "past participle", "VBG": "present participle"},
}
_BARE = {"VERB": "VB", "NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "ADV": "RB"}
_ENDINGS = {"VERB": {"ing": "VBG", "ed": "VBD", "s": "VBZ"}, "NOUN": {"s": "NNS"}}


@cache
def _forms(lemma: str, upos: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllInflections

    forms = getAllInflections(lemma, upos)
    # The library leaves out a participle that is the same as the past tense.
    return {"VBN": forms["VBD"]} | forms if "VBD" in forms else forms


@cache
def verb_forms(lemma: str) -> frozenset[str]:
    return frozenset(regular_forms(lemma).union(*_forms(lemma, "VERB").values()))


def conjugation(lemma: str) -> dict[str, tuple[str, ...]]:
    """A real verb's spellings by Penn tag, the usual one first. Those that the lexicon lacks are regular."""
    listed = _forms(lemma, "VERB")
    forms = {tag: listed.get(tag) or (inflect(lemma, tag),) for tag in VERB_FORMS if tag != "VBP"}
    return forms | {"VB": (lemma,)}


def lemma_of(token: Token, upos: str) -> str:
    """Return the corpus's lemma, or else the lexicon's. The tag tells `found` a city from `found` a key."""
    form = token.form.lower()
    if token.lemma or upos not in _BARE:
        return token.lemma.lower() or form
    possible = lemmas(form).get(upos, ())
    fitting = (lemma for lemma in possible if form in _forms(lemma, upos).get(token.xpos, ()))
    return next(fitting, possible[0] if possible else form)


def form_of(token: Token, upos: str, lemma: str) -> str:
    """A Penn tag: the corpus's own, or else from the features, or else from the spelling."""
    if upos not in _BARE:
        return token.xpos
    return stated_form(token, upos) or _from_spelling(token.form.lower(), upos, lemma)


def stated_form(token: Token, upos: str) -> str | None:
    """The Penn tag that the corpus's tags or features give."""
    for tag in (token.xpos.upper(), token.upos.upper()):
        if PENN.get(tag) == upos:
            return tag
    return _from_features(token.features, upos)


def _from_features(features: dict[str, str], upos: str) -> str | None:
    if upos == "VERB":
        form, tense = features.get("VerbForm"), features.get("Tense")
        if form in ("Ger", "Part"):
            return "VBN" if tense == "Past" else "VBG" if tense or form == "Ger" else None
        return "VBD" if tense == "Past" else None
    if upos in ("NOUN", "PROPN"):
        return {"Sing": _BARE[upos], "Plur": f"{_BARE[upos]}S"}.get(features.get("Number", ""))
    return {"Cmp": f"{_BARE[upos]}R", "Sup": f"{_BARE[upos]}S"}.get(features.get("Degree", ""))


def _from_spelling(form: str, upos: str, lemma: str) -> str:
    if (form, upos) == ("gon", "VERB"):  # As in gonna.
        return "VBG"
    listed = _forms(lemma, upos)
    if form == lemma and listed:
        return _BARE[upos]
    if tags := sorted(tag for tag, forms in listed.items() if form in forms):
        return tags[0]
    endings = _ENDINGS.get(upos, {}) if not form.endswith("ss") else {}
    return next((tag for ending, tag in endings.items() if form.endswith(ending)), _BARE[upos])


def inflect(stem: str, tag: str) -> str:
    """A made-up stem with the regular ending for this Penn tag."""
    from lemminflect import getAllInflectionsOOV

    tag = {"NNPS": "NNS", "RBR": "JJR", "RBS": "JJS"}.get(tag, tag)
    if tag not in ("VBZ", "VBD", "VBN", "VBG", "NNS", "JJR", "JJS"):
        return stem
    return getAllInflectionsOOV(stem, PENN[tag])[tag][0]
