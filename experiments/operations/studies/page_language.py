"""The language that the participant page's own wording is really in."""

from django.utils.translation import override, pgettext


def page_language(language: str) -> str:
    """English, where no catalogue translates the page."""
    with override(language):
        return pgettext("language of the participant page", "en")
