"""The places at which conditions are compared: named regions, the chunks after them, or else positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from analysis.columns import lookalikes
from analysis.errors import FlorpError, suggestion
from analysis.messages import Message
from analysis.prose import listed
from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.declaration import ReadingTimesSettings

MOST_TESTED, MOST_SHOWN = 40, 18
LEAST_COVERED = 0.5
"""A place without a name is tested only if this share of each condition's items reach it."""
_SPAN = re.compile(r"\s*(?:(\S.*?):\s*)?([0-9]{1,6})(?:\s*[-–]\s*([0-9]{1,6}))?(?:[\s,;]+|$)")


@dataclass(frozen=True)
class Regions:
    members: pd.DataFrame
    """A row for each target `chunk` of each `region`."""
    tested: list[str]
    shown: list[str]
    """In the order of reading: the tested regions, and the chunks around them."""
    named: list[str]


def find_regions(chunk_times: ChunkTimes, settings: ReadingTimesSettings, notes: list[str]) -> Regions:
    chunks = chunk_times.chunks[chunk_times.chunks["is_target"]]
    chunks = chunks.assign(region=_given(chunks, settings.regions) if settings.regions else chunks["region"])
    chunks = chunks[["trial", "element", "item", "condition", "region"]].reset_index(names="chunk")
    notes += lookalikes(chunks["region"])
    named = list(chunks.groupby("region")["element"].mean().sort_values(kind="stable").index)
    _refuse_too_many(len(named), "regions")
    if named:
        members = pd.concat(
            [
                _before(chunks, named[0]),
                chunks.dropna(subset="region"),
                _after(chunks, named),
            ]
        )
    else:
        members = chunks.assign(region=chunks["element"].astype("str"))
    covered = members.groupby(["region", "condition"])["item"].nunique().unstack()
    items = chunks.groupby("condition")["item"].nunique()
    covered = covered.reindex(columns=items.index).fillna(0) / items >= LEAST_COVERED
    order = list(members.groupby("region")["element"].mean().sort_values(kind="stable").index)
    if named:
        after = {f"{name}+{count}" for name in named for count in range(1, settings.spillover + 1)}
        tested = [name for name in order if name in named or (name in after and covered.loc[name].all())]
        order = _in_reading_order(order, named)
        if partial := [name for name in order if name in after and name not in tested]:
            template = "Too few sentences of some condition have {regions}, so there is no test there."
            notes.append(Message(template, code="no_spillover", severity="note", regions=listed(partial)))
    else:
        tested = [name for name in order if covered.loc[name].all()]
    if settings.critical is not None and settings.critical not in order:
        raise FlorpError(
            "There is no region '{region}'. {hint}",
            code="no_such_region",
            region=settings.critical,
            hint=suggestion(settings.critical, order),
        )
    tested = (
        [name for name in order if name in (*tested, settings.critical)]
        if chunk_times.table_columns.factors
        else []
    )
    _refuse_too_many(len(tested), "regions" if named else "positions")
    if tested and not named:
        notes.append(
            Message(
                "No region is named, so each position in the sentence is one. If the conditions' words do "
                "not line up, name their places, as in {--regions:'verb=subject:4 object:6'}.",
                code="positions_as_regions",
            )
        )
    shown = _nearest([name for name in order if name in tested or covered.loc[name].any()], tested or named)
    members = members.loc[members["region"].isin(shown), ["chunk", "region"]].reset_index(drop=True)
    return Regions(members, tested, shown, named)


def _refuse_too_many(count: int, what: str) -> None:
    if count > MOST_TESTED:
        raise FlorpError(
            "There are {count:,} {what}, and {most} can be tested. Name those that matter with {--regions}.",
            code="too_many_regions",
            count=count,
            what=what,
            most=MOST_TESTED,
        )


def _given(chunks: pd.DataFrame, regions: dict[str, str]) -> pd.Series:
    found = pd.Series(None, chunks.index, dtype="str")
    for name, text in regions.items():
        for condition, first, last in _spans(name, text):
            if condition and condition not in (known := list(chunks["condition"].unique())):
                raise FlorpError(
                    "The design has no condition '{label}'. {hint}",
                    code="no_such_condition",
                    label=condition,
                    hint=suggestion(condition, known),
                )
            inside = chunks["element"].between(first, last) & (
                (chunks["condition"] == condition) | (not condition)
            )
            if not inside.any() or found[inside].notna().any():
                raise FlorpError(
                    "The region '{region}' {problem}. Check its numbers in {--regions}.",
                    code="bad_region",
                    region=name,
                    problem="overlaps another" if inside.any() else "holds no chunk",
                )
            found[inside] = name
    return found


def _spans(name: str, text: str) -> Iterator[tuple[str | None, int, int]]:
    at = 0
    while at < len(text) or not at:
        if not (span := _SPAN.match(text, at)):
            raise FlorpError(
                "The region '{region}' needs chunks' numbers, such as 4, 4-5 or 'subject:4 object:6'.",
                code="bad_region",
                region=name,
            )
        yield span[1], int(span[2]), int(span[3] or span[2])
        at = span.end()


def _before(chunks: pd.DataFrame, first: str) -> pd.DataFrame:
    """The chunks before any region. They count from the sentence's start, unless items differ in length."""
    start = chunks["element"].where(chunks["region"].notna()).groupby(chunks["trial"]).transform("min")
    early = chunks[chunks["element"] < start]
    if start.groupby(chunks["condition"]).nunique().max() == 1:
        labels = early["element"].astype("str")
    else:
        labels = f"{first}−" + (start[early.index] - early["element"]).astype(int).astype("str")
    return early.assign(region=labels)[~labels.isin(chunks["region"])]


def _after(chunks: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """The chunks between and after the regions, each counted from the latest region."""
    chunks = chunks.sort_values("element", kind="stable")
    ends = chunks[["region", "element"]].where(chunks["region"].notna(), axis="index")
    latest = ends.groupby(chunks["trial"]).ffill()
    distance = chunks["element"] - latest["element"]
    later = chunks[distance.between(1, MOST_SHOWN - 1)]
    labels = latest["region"][later.index] + "+" + distance[later.index].astype(int).astype("str")
    return later.assign(region=labels)[~labels.isin(named)]


def _in_reading_order(order: list[str], named: list[str]) -> list[str]:
    """Put each region's followers straight after it, even where conditions differ in their word order."""
    followers = {name: [f"{name}+{count}" for count in range(1, MOST_SHOWN)] for name in named}
    later = [each for name in named for each in (name, *followers[name]) if each in order]
    return list(dict.fromkeys([*(each for each in order if each not in later), *later]))


def _nearest(order: list[str], wanted: list[str]) -> list[str]:
    """The wanted regions, and as many of their neighbours as a figure has room for."""
    places = [at for at, name in enumerate(order) if name in wanted] or [0]
    by_distance = sorted(range(len(order)), key=lambda at: min(abs(at - place) for place in places))
    return [order[at] for at in sorted(by_distance[: max(MOST_SHOWN, len(places))])]


def region_times(chunk_times: ChunkTimes, regions: Regions, kept: pd.Series) -> pd.DataFrame:
    """A row for each trial and region, with its mean time a chunk. A region counts only if it is whole."""
    chunks = regions.members.join(chunk_times.chunks.drop(columns="region"), on="chunk")
    chunks["kept"] = kept[chunks["chunk"]].to_numpy()
    times = chunks.groupby(["region", "trial"], sort=False).agg(
        rt_ms=("rt_ms", "mean"), chunks=("kept", "size"), kept=("kept", "sum")
    )
    times = times.reset_index().join(chunk_times.trials[["participant", "item", "condition"]], on="trial")
    # A maze that ends at an error leaves no rows for the rest of a region.
    whole = times.groupby(["region", "item", "condition"])["chunks"].transform("max")
    return times[times["kept"] == (whole if chunk_times.is_maze else times["chunks"])].drop(columns="kept")
