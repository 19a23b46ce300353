from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.db.models import Count, OuterRef, Q, Subquery
from pydantic import BaseModel

from experiments.models.participation import Participation, Status
from experiments.models.study import State, Study
from experiments.models.version import StimulusList, Version
from experiments.operations.places.assigning_lists import Load, Places, load_counts, still_present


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
    filled: int
    """The usable participants who are within their lists' quotas."""
    quota: int
    max_participants: int
    over_budget: int
    """Those who finished past the maximum, with work that they had done offline."""
    lists: list[ListProgress]


class SourceCounts(BaseModel):
    started: int
    usable: int
    excluded: int
    usable_by_list: dict[int, int]


class StudyOverview(StudyProgress):
    under_way: int
    excluded: int
    open: int
    over_quota: int
    sources: dict[str, SourceCounts]
    """For each source that the study has, in all of its versions. Only `human` takes places."""


def progress_of(study: Study) -> StudyProgress:
    return _progress(Places(study), study.version.number)


def overviews_of(studies: Sequence[Study]) -> list[StudyOverview]:
    """Return the overviews in two or three queries, however many studies there are."""
    if not studies:
        return []
    latest = Version.objects.filter(study=OuterRef("pk")).order_by("-number").values("pk")[:1]
    current = Study.objects.filter(pk__in=[study.pk for study in studies]).values(last=Subquery(latest))
    found = StimulusList.objects.filter(version__in=current).order_by("number")
    lists, versions = defaultdict(list), {}
    for study_id, version, pk, number, fingerprint in found.values_list(
        "version__study", "version__number", "pk", "number", "fingerprint"
    ):
        lists[study_id].append((pk, number, fingerprint))
        versions[study_id] = version

    known = {pk: fingerprint for theirs in lists.values() for pk, _, fingerprint in theirs}
    loads, started = _loads(studies, known)

    overviews = []
    for study in studies:
        sources = {
            source: SourceCounts(
                started=started[study.pk, source],
                usable=sum(load.usable for load in theirs.values()),
                excluded=sum(load.excluded for load in theirs.values()),
                usable_by_list={
                    number: theirs[fingerprint].usable for _, number, fingerprint in lists[study.pk]
                },
            )
            for source, theirs in loads[study.pk].items()
        }
        progress = _progress(Places(study, loads[study.pk]["human"], lists[study.pk]), versions[study.pk])
        totals = {
            name: sum(getattr(each, name) for each in progress.lists)
            for name in ("under_way", "open", "over_quota")
        }
        # This includes the people on lists that have since been edited.
        totals["excluded"] = sum(load.excluded for load in loads[study.pk]["human"].values())
        overviews.append(StudyOverview(**dict(progress), **totals, sources=sources))
    return overviews


def _loads(
    studies: Sequence[Study], fingerprints: dict[int, str]
) -> tuple[defaultdict[int, defaultdict[str, defaultdict[str, Load]]], Counter[tuple[int, str]]]:
    """Return loads by study, source and fingerprint, and the starts. Grouping by list id avoids a join."""
    # Testing the status first spares most rows a test for each study.
    present = Q(status=Status.STARTED) & reduce(
        or_, (Q(study=each) & still_present(each) for each in studies)
    )
    groups = Participation.objects.filter(study__in=studies).values_list("study", "source", "stimulus_list")
    rows = groups.annotate(everyone=Count("pk"), **load_counts(present))
    earlier = {row[2] for row in rows} - {None, *fingerprints}
    fingerprints |= StimulusList.objects.filter(pk__in=earlier).values_list("pk", "fingerprint")
    loads = defaultdict[int, defaultdict[str, defaultdict[str, Load]]](
        lambda: defaultdict(lambda: defaultdict(Load))
    )
    started = Counter[tuple[int, str]]()
    for study_id, source, list_id, everyone, *numbers in rows:
        loads[study_id][source][fingerprints.get(list_id, "")] += Load(*numbers)
        started[study_id, source] += everyone
    return loads, started


def _progress(places: Places, version: int) -> StudyProgress:
    study = places.study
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
        version=version,
        link=study.link,
        usable=sum(each.usable for each in lists),
        filled=places.quota * len(lists) - places.short,
        over_budget=places.over_budget,
        quota=places.quota * len(lists),
        max_participants=places.limit,
        lists=lists,
    )
