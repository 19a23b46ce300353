"""Comparing names as people type them."""

import unicodedata


def fold(header: object) -> str:
    """A header as it is compared: case and stray spaces do not count."""
    return " ".join(unicodedata.normalize("NFC", str(header)).split()).casefold()
