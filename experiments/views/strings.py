"""The participant page's own wording, in the language that is active."""

from django.utils.translation import pgettext

from experiments.spec.page_words import WORDS

CONTEXT = "participant"
"""So that Django's own catalogues do not translate a stray few."""


def strings_language() -> str:
    """The language that the strings are really in: English, where no catalogue translates them."""
    return pgettext("language of the participant page", "en")


def page_strings() -> dict[str, str]:
    return {name: pgettext(CONTEXT, text) for name, text in WORDS.items()}
