"""How far a study has come."""

from pydantic import BaseModel

from experiments.models.study import State, Study
from experiments.operations.places import Places


class ListProgress(BaseModel):
    list: int
    quota: int
    usable: int
    under_way: int
    excluded: int
    open: int
    over_quota: int


class StudyProgress(BaseModel):
    slug: str
    title: str
    state: str
    """draft, open, full, paused or closed."""
    version: int
    link: str
    usable: int
    quota: int
    max_participants: int
    lists: list[ListProgress]


def progress_of(study: Study) -> StudyProgress:
    places = Places(study)
    lists = [
        ListProgress(
            list=each.number,
            quota=places.quota,
            usable=each.load.usable,
            under_way=each.load.holds,
            excluded=each.load.excluded,
            open=max(0, places.quota - each.load.total),
            over_quota=max(0, each.load.usable - places.quota),
        )
        for each in places.lists
    ]
    return StudyProgress(
        slug=study.slug,
        title=study.title,
        state="full" if study.state == State.OPEN and places.is_full else study.state,
        version=study.version.number,
        link=study.link,
        usable=sum(each.usable for each in lists),
        quota=places.quota * len(lists),
        max_participants=places.limit,
        lists=lists,
    )
