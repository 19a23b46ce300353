"""The participant page's own wording, in a study's language."""

from functools import lru_cache

from django.utils.translation import override, pgettext

from experiments.operations.studies.page_language import page_language
from experiments.spec.schema.page_words import WORDS

CONTEXT = "participant"
"""So that Django's own catalogues do not translate a stray few."""


@lru_cache(maxsize=64)
def page_strings(language: str) -> tuple[str, dict[str, str]]:
    """With the language that they are really in: English, where no catalogue translates them."""
    with override(language):
        return page_language(language), {name: pgettext(CONTEXT, text) for name, text in WORDS.items()}
