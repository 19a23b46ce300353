"""Reaching a stored study from a command."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments.models.study import Study


def study_named(slug: str) -> Study:
    """Starts Django, so operations can be imported only after this."""
    from annotation_site.startup import start

    start()
    from experiments.operations.studies import find_study

    return find_study(slug)
