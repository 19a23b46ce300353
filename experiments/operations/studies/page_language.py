from django.utils.translation import override, pgettext


def page_language(language: str) -> str:
    """Return the language of the participant page's own wording: English, if it has no translation."""
    with override(language):
        return pgettext("language of the participant page", "en")
