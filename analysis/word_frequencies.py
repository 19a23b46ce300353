"""How common words are, from the package wordfreq (Speer 2022), whose data are under CC BY-SA 4.0."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from analysis.errors import FlorpError, suggestion

RAREST = 1.0
"""The Zipf frequency of a word that is not listed: the lowest that any list reaches."""
REFERENCE = "Speer, R. (2022). rspeer/wordfreq: v3.0 (v3.0.2). Zenodo. https://doi.org/10.5281/zenodo.7199437"
ENGLISH_ZIPF = 4.4
"""On the English list, an English text's words average over 5, and another language's under 4."""


@cache
def language_code(language: str) -> str:
    """wordfreq's code for a language such as `en-GB`, or an error that lists the languages."""
    from wordfreq import available_languages

    code = language.lower().replace("_", "-").split("-")[0]
    code = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}.get(code, code)
    if code not in available_languages():
        raise FlorpError(
            "There are no word frequencies for the language '{language}'. {hint}",
            code="no_frequencies",
            language=language,
            hint=suggestion(code, sorted(available_languages())),
        )
    return code


@cache
def zipf_frequencies(language: str) -> Mapping[str, float]:
    """By word, commonest first, the base-10 logarithm of its uses in a billion words."""
    from wordfreq import get_frequency_list

    bands = get_frequency_list(language_code(language))
    return {word: 9 - band / 100 for band, words in enumerate(bands) for word in words}


def words_in(text: str) -> list[str]:
    """The text's words without punctuation. A hyphen divides words, and an apostrophe does not."""
    kept = (each if unicodedata.category(each)[0] in "LMN" or each in "'’" else " " for each in text)
    return re.findall(r"[^\s']+(?:'[^\s']+)*", "".join(kept).replace("’", "'"))


def zipf(text: str, language: str) -> float:
    """The mean Zipf frequency of the text's words. NaN if it has none."""
    from wordfreq import zipf_frequency
    from wordfreq.preprocess import preprocess_text

    listed = zipf_frequencies(language)
    code: Any = language_code(language)  # wordfreq's annotation omits the strings that it takes.
    found = [
        # The lists hold no numbers, which wordfreq estimates. For words it would need further tokenizers.
        zipf_frequency(word, "en") if word.isdecimal() else listed.get(preprocess_text(word, code), RAREST)
        for word in words_in(text)
    ]
    return sum(max(each, RAREST) for each in found) / len(found) if found else math.nan


def language_of(texts: Iterable[str], named: str | None) -> str:
    """The language that was named, or else English if the texts look like it."""
    if named:
        return language_code(named)
    words = [word for text in texts for word in words_in(text)][:2000]
    if sum(zipf(word, "en") for word in words) < ENGLISH_ZIPF * len(words):
        raise FlorpError(
            "The words do not look like everyday English. Name their language, as in {--language:de}, or "
            "confirm it with {--language:en}.",
            code="which_language",
        )
    return "en"
