"""The descriptive result: each subset's tables, with figures and a paragraph."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import find_column, first_present, need_column, require
from analysis.describe import summaries
from analysis.describe.choices import choice_tables
from analysis.describe.declaration import DescribeSettings
from analysis.describe.description import Description
from analysis.describe.figures import figures
from analysis.describe.judgments import Judgments, prepare
from analysis.describe.options import describe_options
from analysis.describe.paragraph import method, one_of_two, sentences
from analysis.describe.questionnaire import question_tables
from analysis.describe.scores import between_people, shared_anchors, standardise
from analysis.describe.texts import describe_texts
from analysis.describe.usable_rows import usable_rows
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.references import cite
from analysis.results import Result
from analysis.rows.factors import design_factors
from analysis.rows.subsets import Subset, split_subsets, stack
from analysis.rows.trials import has_florp_column

MAX_CONDITIONS = 10_000

UNREAD = ["answered_at", "rt_ms", "memory_rt_ms", "away_ms", "position", "exclusion_reason"]


def run(table: pd.DataFrame, settings: DescribeSettings, context: Context) -> Result:
    participant = find_column(table, settings.participant, *PERSON_COLUMNS)
    need_column(table, settings.value, (), "the values to describe", "value")
    require(table, *settings.by)
    result = Result(settings={"participant": participant})
    # Each subset is a copy, so in a large study it pays to leave out the columns that are never read.
    unread = table.columns.intersection(UNREAD).difference(settings.columns(), sort=False)
    if has_florp_column(table, "element"):
        unread = unread.drop("position", errors="ignore")
    subsets = split_subsets(table.drop(columns=unread) if context.study else table, context.study)
    tables: dict[str, list[tuple[Subset, pd.DataFrame]]] = defaultdict(list)
    left_out: dict[Subset, list[str]] = {}
    for whole in subsets:
        subset, misses, said = usable_rows(whole, participant, settings, context.where)
        left_out[subset] = said
        result.warnings += map(subset.note, said)
        if misses is not None:
            tables["misses"].append((subset, misses))
    # A subset that only records a display, or in which every trial was missed, has nothing to describe.
    subsets = [
        each
        for each in left_out
        if len(each.rows) and (first_present(each.rows, settings.value) or not each.is_unanswered)
    ] or list(left_out)
    of_answers = settings.value == "response"
    asked = [
        each for each in subsets if each.kind == "questionnaire" or (each.is_free_text and not each.is_text)
    ]
    trials = [each for each in subsets if each not in asked]
    special = [
        each
        for each in trials
        if of_answers and len(each.rows) and (each.has_options or each.is_running_text)
    ]
    described = _prepare_all([each for each in trials if each not in special], participant, settings, result)
    if participant:
        add_scores(described, settings.ridit)
    else:
        result.warnings.append(
            Message(
                "No column says who judged, so the intervals treat every row as a different person, and "
                "there are no z-scores or ridits. Name one with {--participant}.",
                code="no_participants",
            )
        )

    prepared = {each.subset: each for each in described}
    trials = [each for each in trials if each in prepared or each in special]
    paragraph, over_items = [], []
    for number, subset in enumerate(trials):
        context.progress(number / len(trials), "Describing judgments")
        is_drawn = number == 0 or subset.kind == "target"
        if subset in prepared:
            found = _description(prepared[subset], bool(participant), settings, is_drawn)
        elif subset.has_options:
            found = describe_options(subset, participant, settings)
        else:
            found = describe_texts(subset, participant, settings.by or design_factors(subset, [participant]))
        for name, frame in ({"overview": pd.DataFrame([found.overall])} | found.tables).items():
            tables[name].append((subset, frame))
        result.warnings += map(subset.note, found.warnings)
        if number == 0:
            result.summary = subset.heading | found.overall
            if subset in prepared:
                result.settings |= {"by": prepared[subset].by, "level": prepared[subset].level}
        elif subset.keys == trials[0].keys | {"kind": "filler"}:
            result.summary["fillers"] = found.overall
        if is_drawn:
            suffix = f"_{number + 1}" if number else ""
            result.figures |= {name + suffix: each for name, each in found.figures.items()}
        if number == 0 or subset.kind in ("target", "filler"):
            paragraph += [found.sentences, *left_out[subset]]
            over_items += found.over_items
    for subset in asked if "response" in table.columns else ():
        for name, frame in question_tables(subset).items():
            tables[name].append((subset, frame))
    if not trials:
        result.summary = _counts(table, participant)
    result.tables = {name: stack(tables[name]) for name in sorted(tables, key=lambda name: name == "misses")}
    if over_items:
        paragraph.append(method(bool(participant), over_items))
    result.paragraph = " ".join(paragraph)
    result.references = cite(bross1958="scores" in tables)
    return result


def _description(
    judgments: Judgments, has_people: bool, settings: DescribeSettings, is_drawn: bool
) -> Description:
    overall, tables = summaries.overall(judgments), _tables(judgments, has_people, settings)
    has_intervals = judgments.rated or judgments.scored or one_of_two(judgments, tables)
    return Description(
        overall,
        tables,
        dict(figures(judgments, tables, settings.value)) if is_drawn else {},
        sentences(judgments, overall, tables, settings.value, has_people),
        [*judgments.warnings, *_warnings(judgments, tables)],
        list(summaries.over_items(judgments)) if has_intervals else [],
    )


def _prepare_all(
    subsets: list[Subset], participant: str | None, settings: DescribeSettings, result: Result
) -> list[Judgments]:
    """The settings were chosen for the first subset, so a later one that they do not fit only gets a note."""
    described = []
    for subset in subsets:
        try:
            judgments = prepare(subset, participant, settings)
            if judgments.frame.empty:
                raise FlorpError(
                    "No row has a value in '{column}'. Name another column with {--value}.",
                    code="empty_column",
                    column=settings.value,
                )
            if len(judgments.cells) > MAX_CONDITIONS:
                raise FlorpError(
                    "There are more than {limit:,} conditions. Use fewer {--by} columns.",
                    code="too_many_conditions",
                    limit=MAX_CONDITIONS,
                )
            described.append(judgments)
        except FlorpError as error:
            if len(subsets) == 1 or (subset is subsets[0] and subset.rows[settings.value].notna().any()):
                raise
            warning = error.message.within("Not described: {message}").as_severity("warning")
            result.warnings.append(subset.note(warning))
    return described


def add_scores(described: list[Judgments], ridit: str) -> None:
    """A question's targets and fillers share a scale, so together they show how a person uses it."""
    scales = defaultdict(list)
    for each in described:
        if each.rated and (each.subset.kind in ("target", "filler")):
            scales[each.subset.keys.get("block"), each.subset.keys.get("question")].append(each)
    for members in scales.values():
        ratings = pd.concat(
            [frame for each in members for frame in (each.frame, each.unplaced) if frame is not None]
        )
        first, people = members[0], ratings["participant"]
        levels = first.factors.loc[first.frame["cell"]].set_axis(first.frame.index).reindex(ratings.index)
        groups = levels.apply(between_people, args=(people,)).dropna(axis="columns", how="all")
        anchors = None
        # A person's own mean includes their group's effect, so z-scores would remove that effect.
        if len(groups.columns):
            anchors = shared_anchors(groups, people, ratings["stimulus"]) if "stimulus" in ratings else None
            first.warnings.append(_between_note(list(groups), anchors is not None))
            if anchors is None:
                continue
        scores = standardise(ratings["value"], people, ridit, anchors)
        for each in members:
            each.frame = each.frame.join(scores)
            each.unplaced = None if each.unplaced is None else each.unplaced.join(scores)


def _between_note(factors: list[str], is_anchored: bool) -> Message:
    if is_anchored:
        template = "z-scores and ridits rest on the shared fillers, because people differ in {factors}."
        return Message(template, code="scores_from_fillers", severity="note", factors=listed(factors))
    return Message(
        "There are no z-scores or ridits, because people differ in {factors}, and no shared fillers show how "
        "each uses the scale. They would make the groups look alike.",
        code="no_scores_between_people",
        severity="note",
        factors=listed(factors),
    )


def _tables(judgments: Judgments, has_people: bool, settings: DescribeSettings) -> dict[str, pd.DataFrame]:
    frame = judgments.frame
    tables = {"conditions": summaries.by_condition(judgments)}
    on_points = not judgments.rated or frame["value"].nunique() <= summaries.MAX_CATEGORIES
    if (
        on_points
        and not judgments.is_slider
        and (judgments.level != "interval" or settings.level or judgments.subset.scale)
    ):
        tables["responses"] = summaries.responses(judgments)
    if has_people:
        tables["participants"] = summaries.by_label(judgments, "participant")
    if "stimulus" in frame:
        tables["stimuli"] = summaries.by_label(judgments, "stimulus")
    if "z" in frame:
        tables["scores"] = summaries.scores(judgments)
    if not judgments.rated and settings.value == "response":
        tables |= choice_tables(judgments)
    return tables


def _warnings(judgments: Judgments, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    frame = judgments.frame
    if alone := int((tables["conditions"]["participants"] < 2).sum()):
        yield Message(
            "No interval for {conditions} with only one participant.",
            code="one_participant",
            conditions=counted(alone, "condition"),
        )
    if "z" in frame and (constant := frame["participant"][np.isnan(frame["z"])].nunique()):
        yield Message(
            "No z-scores for {people} whose values never vary.",
            code="constant_participants",
            people=counted(constant, "participant"),
        )
    if judgments.rated:
        return
    if (count := frame["value"].nunique()) > tables["responses"][judgments.shown_as].nunique():
        yield Message(
            "Of {count:,} different responses, the {listed} commonest are listed.",
            code="responses_cut",
            severity="note",
            count=count,
            listed=summaries.MAX_CATEGORIES,
        )


def _counts(table: pd.DataFrame, participant: str | None) -> dict[str, Any]:
    return {"judgments": len(table)} | ({"participants": table[participant].nunique()} if participant else {})
