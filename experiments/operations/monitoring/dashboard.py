"""The figures on a study's dashboard. None of them needs a query over every answer."""

import csv
import io
import statistics
from collections import Counter
from datetime import datetime
from itertools import count

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, Sum, TextField, Value, When
from django.db.models.functions import Concat
from pydantic import BaseModel

from analysis.registry import get_analysis
from analysis.sources import PEOPLE
from experiments.models.participation import Answer, Participation, Status
from experiments.models.result import ResultFile
from experiments.models.study import Study
from experiments.operations.jobs.scheduling import planned_analyses
from experiments.operations.monitoring.failed_writes import last_failed_write
from experiments.operations.monitoring.job_list import WatchedJob, needs_a_worker, watched_jobs
from experiments.operations.monitoring.participations import standings
from experiments.operations.places.progress import StudyOverview, overviews_of
from experiments.operations.recruiting.shortfall import Shortfall, shortfall_of

TIMED_PEOPLE, TIMED_OTHERS = 2000, 200
MOST_BANDS = 6


class Band(BaseModel):
    label: str
    people: int


class Durations(BaseModel):
    people: int
    """How many of the latest finishers were timed."""
    measured: str
    """`clock` from Start to the end, or `response_times` added up where nobody pressed Start."""
    shortest_s: float
    median_s: float
    longest_s: float
    bands: list[Band]


class Agreement(BaseModel):
    name: str
    as_of: datetime
    estimate: float | None
    paragraph: str


class Dashboard(StudyOverview):
    source: str | None
    """The source that the drop-outs and durations describe. It is people, if there are any."""
    started: int
    drop_outs: list[Band]
    durations: Durations | None
    agreement: list[Agreement]
    plans_agreement: bool
    """False where no analysis of agreement runs by itself, as for reading times."""
    shortfall: Shortfall | None
    """Set if lists are short and Prolific will send nobody by itself."""
    awaits_validation: bool
    jobs: list[WatchedJob]
    needs_a_worker: bool
    failed_write_at: datetime | None
    """When this server last failed to store a participant's request, if that was within a day."""


def dashboard_of(study: Study) -> Dashboard:
    (overview,) = overviews_of([study])
    source = next((name for name in (*PEOPLE, "simulated", "model") if name in overview.sources), None)
    people = study.participations.filter(source=source or "human")
    return Dashboard(
        **dict(overview),
        source=source,
        started=overview.sources[source].started if source else 0,
        drop_outs=_drop_outs(study, people),
        durations=_durations(people, by_clock=source == "human"),
        agreement=_agreement(study),
        plans_agreement=bool(_agreement_names(study)),
        shortfall=shortfall_of(study, overview),
        awaits_validation=study.awaits_validation,
        jobs=watched_jobs(study),
        needs_a_worker=needs_a_worker(study),
        failed_write_at=last_failed_write(),
    )


def _drop_outs(study: Study, people: QuerySet[Participation]) -> list[Band]:
    """Count everyone who has neither finished nor is under way, by where they stopped."""
    has = standings(study)
    left = has["abandoned"] | has["returned"] & Q(finished_at=None)
    ends = {
        "Did not consent": has["declined"],
        "Screened out": has["screened_out"],
        "left": left,
        "Finished, then returned the study": has["returned"] & ~Q(finished_at=None),
        "Rejected on Prolific": has["rejected"],
        "Withdrawn": has["withdrawn"],
    }
    # A subquery gives one value, so position and block are joined: one index lookup for each leaver.
    place = Concat("position", Value(" "), "stimulus__block", output_field=TextField())
    latest = Answer.objects.filter(participation=OuterRef("pk")).order_by("-position").values(place=place)
    unfinished = people.exclude(status=Status.COMPLETED).values_list(
        Case(*(When(condition, then=Value(label)) for label, condition in ends.items())),
        Case(When(left, then=Subquery(latest[:1]))),
    )
    rows = list(unfinished)
    found, bands = Counter(label for label, _ in rows), []
    for label in ends:
        if label == "left":
            bands += _stops(Counter(stop for _, stop in rows if stop), found[label])
        else:
            bands.append(Band(label=label, people=found[label]))
    return [band for band in bands if band.people]


def _stops(found: Counter[str], number: int) -> list[Band]:
    stops = sorted((int(each.split()[0]), each.split(" ", 1)[1], n) for each, n in found.items())
    width = _round_width(max((position for position, _, _ in stops), default=1))
    people, positions = Counter[tuple[int, str]](), dict[tuple[int, str], list[int]]()
    for position, block, stopped in stops:
        key = ((position - 1) // width, block)
        people[key] += stopped
        positions.setdefault(key, []).append(position)
    bands = [Band(label="Before their first answer", people=number - people.total())]
    for (band, block), seen in positions.items():
        screens = f"screens {seen[0]} to {seen[-1]}" if len(seen) > 1 else f"screen {seen[0]}"
        bands.append(Band(label=f"In “{block}”, after {screens}", people=people[band, block]))
    return bands


def _round_width(span: float) -> int:
    """Return the least of 1, 2, 5, 10, 20… that covers the span in a few bands."""
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(width for width in widths if width * MOST_BANDS >= span)


def _durations(people: QuerySet[Participation], *, by_clock: bool) -> Durations | None:
    latest = people.filter(status=Status.COMPLETED).order_by("-number")
    if by_clock:
        spans = latest.exclude(finished_at=None).values_list(F("finished_at") - F("started_at"), flat=True)
        seconds = [span.total_seconds() for span in spans[:TIMED_PEOPLE]]
    else:
        answers = Answer.objects.filter(
            participation__in=list(latest.values_list("pk", flat=True)[:TIMED_OTHERS])
        )
        sums = answers.values("participation").annotate(ms=Sum("rt_ms")).values_list("ms", flat=True)
        seconds = [ms / 1000 for ms in sums if ms is not None]
    if not seconds:
        return None
    return Durations(
        people=len(seconds),
        measured="clock" if by_clock else "response_times",
        shortest_s=min(seconds),
        median_s=statistics.median(seconds),
        longest_s=max(seconds),
        bands=_histogram(sorted(seconds)),
    )


def _histogram(seconds: list[float]) -> list[Band]:
    """The last band has no upper end, so that one tab left open overnight does not flatten the rest."""
    unit, name = (60, "min") if statistics.median(seconds) >= 180 else (1, "s")
    times = [max(0, each) / unit for each in seconds]
    usual = min(times[len(times) * 9 // 10], 3 * statistics.median(times))
    top = max(each for each in times if each <= usual)
    width = _round_width(top - times[0])
    first = int(times[0] // width)
    last = int(top // width) - first + 1
    people = Counter(min(int(each // width) - first, last) for each in times)
    bands = []
    for band in range(max(people) + 1):
        low = (first + band) * width
        label = f"{low:,} {name} or more" if band == last else f"{low:,} to {low + width:,} {name}"
        bands.append(Band(label=label, people=people[band]))
    return bands


def _agreement_names(study: Study) -> list[str]:
    planned = planned_analyses(study.spec)
    return [name for name, each in planned.items() if get_analysis(each.analysis).topic == "agreement"]


def _agreement(study: Study) -> list[Agreement]:
    """Read each planned agreement from two small files, since its result can list thousands of pairs."""
    names = _agreement_names(study)
    stored = ResultFile.objects.filter(
        result__study=study, result__name__in=names, name__in=["overview.csv", "paragraph.txt"]
    )
    results: dict[tuple[str, datetime], dict[str, str]] = {}
    for name, as_of, file, content in stored.values_list("result__name", "result__as_of", "name", "content"):
        results.setdefault((name, as_of), {})[file] = bytes(content).decode("utf-8-sig")
    found = []
    for (name, as_of), files in sorted(results.items()):
        main = next(csv.DictReader(io.StringIO(files.get("overview.csv", ""), newline="")), {})
        estimate = main.get("median") or main.get("estimate")
        found.append(
            Agreement(
                name=name,
                as_of=as_of,
                estimate=float(estimate) if estimate else None,
                paragraph=files["paragraph.txt"].strip(),
            )
        )
    return found
