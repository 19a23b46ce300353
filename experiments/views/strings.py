"""The participant page's own wording, in a study's language."""

from functools import lru_cache

from django.utils.translation import override, pgettext

from experiments.operations.studies.page_language import page_language
from experiments.spec.schema.page_words import WORDS

CONTEXT = "participant"
"""The gettext context. It keeps Django's own catalogues from translating a few of the strings."""


@lru_cache(maxsize=64)
def page_strings(language: str) -> tuple[str, dict[str, str]]:
    """Return the language actually used, and the strings. It is English if there is no catalogue."""
    with override(language):
        return page_language(language), {name: pgettext(CONTEXT, text) for name, text in WORDS.items()}
