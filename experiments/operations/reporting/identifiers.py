"""Keeping recruiter ids and imported names out of documents."""

from collections.abc import Callable
from functools import cache

from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.people import id_pattern


def id_hider(study: Study) -> Callable[[str], str]:
    """Return a function that hides ids. A researcher may have typed one, or kept one as an imported name."""

    @cache
    def ids() -> set[str]:
        recruits = Recruit.objects.filter(participation__study=study).values_list(
            "person_id", "submission_id"
        )
        imported = study.participations.filter(source="imported").values_list("imported_name", "participant")
        names = [(private or kept,) for private, kept in imported]
        return {each.lower() for row in (*recruits, *names) for each in row}

    def hide(text: str) -> str:
        folded = text.lower()
        return text and id_pattern([each for each in ids() if each in folded]).sub("[id]", text)

    return hide
