"""Reaching the database from a command. Operations can be imported only after `start`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments.models.study import Study


def start() -> None:
    from annotation_site import startup

    startup.start()


def start_to_serve() -> None:
    from annotation_site import startup

    startup.start_to_serve()


def study_named(slug: str) -> Study:
    start()
    from experiments.operations.study_lock_and_log import find_study

    return find_study(slug)
