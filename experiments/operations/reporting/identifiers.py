"""Keeping people's outside names out of documents."""

import re
from collections.abc import Callable
from functools import cache

from experiments.models.recruit import Recruit
from experiments.models.study import Study

SHORTEST = 4


def id_hider(study: Study) -> Callable[[str], str]:
    """A researcher may name a person by their recruiter's id, and an imported person may go by theirs."""

    @cache
    def ids() -> set[str]:
        recruits = Recruit.objects.filter(participation__study=study).values_list(
            "person_id", "submission_id"
        )
        imported = study.participations.filter(source="imported").values_list("participant")
        return {each.casefold() for row in (*recruits, *imported) for each in row if len(each) >= SHORTEST}

    def hide(text: str) -> str:
        folded = text.casefold()
        named = sorted((each for each in ids() if each in folded), key=len, reverse=True) if text else []
        pattern = rf"(?<![^\W_])(?:{'|'.join(map(re.escape, named))})(?![^\W_])"
        return re.sub(pattern, "[id]", text, flags=re.IGNORECASE) if named else text

    return hide
