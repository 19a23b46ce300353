"""The descriptive result: each part's tables, with figures and a paragraph."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import first_present, require
from analysis.describe import summaries
from analysis.describe.choices import choice_tables
from analysis.describe.declaration import DescribeSettings
from analysis.describe.figures import figures
from analysis.describe.judgments import Judgments, prepare
from analysis.describe.paragraph import method, sentences
from analysis.describe.questionnaire import question_tables
from analysis.describe.scores import standardise
from analysis.errors import FlorpError
from analysis.parts import Part, split_parts, stack
from analysis.prose import counted
from analysis.results import Result

MAX_CONDITIONS = 10_000


def report(table: pd.DataFrame, settings: DescribeSettings, context: Context) -> Result:
    participant = settings.participant or first_present(table, *PERSON_COLUMNS)
    require(table, settings.value, *settings.by, *([participant] if participant else []))
    result = Result(settings={"participant": participant})
    parts = split_parts(table, context.study)
    if settings.value == "response":
        parts = [part for part in parts if not part.is_unanswered] or parts
    asked = [part for part in parts if part.kind == "questionnaire" or part.is_free_text]
    described = _prepare_all([part for part in parts if part not in asked], participant, settings, result)
    if participant:
        _add_scores(described, settings.ridit)
    else:
        result.warnings.append(
            "No column says who judged, so the intervals treat every row as a different person, and there "
            "are no z-scores or ridits. Name one with --participant."
        )

    tables: dict[str, list[tuple[Part, pd.DataFrame]]] = defaultdict(list)
    paragraph = []
    for number, judgments in enumerate(described):
        context.progress(number / len(described), "Describing judgments")
        part, overall = judgments.part, summaries.overall(judgments)
        own = {"overview": pd.DataFrame([overall])} | _tables(judgments, bool(participant), settings)
        for name, frame in own.items():
            tables[name].append((part, frame))
        result.warnings += map(part.note, [*judgments.warnings, *_cautions(judgments, own)])
        if number == 0:
            result.summary = part.heading | overall
            result.settings |= {"by": judgments.by, "level": judgments.level}
        elif part.keys == described[0].part.keys | {"kind": "filler"}:
            result.summary["fillers"] = overall
        if number == 0 or part.kind == "target":
            suffix = f"_{number + 1}" if number else ""
            result.figures |= {name + suffix: each for name, each in figures(judgments, own, settings.value)}
        if number == 0 or part.kind in ("target", "filler"):
            paragraph.append(sentences(judgments, overall, own, settings.value, bool(participant)))
    for part in asked if "response" in table.columns else ():
        for name, frame in question_tables(part).items():
            tables[name].append((part, frame))
    if not described:
        result.summary = _counts(table, participant)
    result.tables = {name: stack(frames) for name, frames in tables.items()}
    result.paragraph = " ".join([*paragraph, method(bool(participant))] if paragraph else [])
    return result


def _prepare_all(
    parts: list[Part], participant: str | None, settings: DescribeSettings, result: Result
) -> list[Judgments]:
    """Settings are chosen with the first part in mind, so a later one that they do not fit is only noted."""
    described = []
    for part in parts:
        try:
            judgments = prepare(part, participant, settings)
            if judgments.frame.empty:
                raise FlorpError(
                    f"No row has a value in '{settings.value}'. Name another column with --value."
                )
            if len(judgments.cells) > MAX_CONDITIONS:
                raise FlorpError(
                    f"There are more than {MAX_CONDITIONS:,} conditions. Use fewer --by columns."
                )
            described.append(judgments)
        except FlorpError as error:
            if len(parts) == 1 or (part is parts[0] and part.rows[settings.value].notna().any()):
                raise
            result.warnings.append(part.note(f"Not described: {error}"))
    return described


def _add_scores(described: list[Judgments], ridit: str) -> None:
    """A question's targets and fillers share a scale, so together they show how a person uses it."""
    scales = defaultdict(list)
    for each in described:
        if each.rated and (each.part.kind in ("target", "filler")):
            scales[each.part.keys.get("block"), each.part.keys.get("question")].append(each)
    for members in scales.values():
        ratings = pd.concat([each.frame for each in members])
        scores = standardise(ratings["value"], ratings["participant"], ridit)
        for each in members:
            each.frame = each.frame.join(scores)


def _tables(judgments: Judgments, has_people: bool, settings: DescribeSettings) -> dict[str, pd.DataFrame]:
    frame = judgments.frame
    tables = {"conditions": summaries.by_condition(judgments)}
    on_points = not judgments.rated or frame["value"].nunique() <= summaries.MAX_CATEGORIES
    if on_points and (judgments.level != "interval" or settings.level or judgments.part.scale):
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


def _cautions(judgments: Judgments, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    frame = judgments.frame
    if alone := int((tables["conditions"]["participants"] < 2).sum()):
        yield f"No interval for {counted(alone, 'condition')} with only one participant."
    if "z" in frame and (constant := frame["participant"][np.isnan(frame["z"])].nunique()):
        yield f"No z-scores for {counted(constant, 'participant')} whose values never vary."
    if judgments.rated:
        return
    if (count := frame["value"].nunique()) > tables["responses"][judgments.shown_as].nunique():
        yield f"Of {count:,} different responses, the {summaries.MAX_CATEGORIES} commonest are listed."


def _counts(table: pd.DataFrame, participant: str | None) -> dict[str, Any]:
    return {"judgments": len(table)} | ({"participants": table[participant].nunique()} if participant else {})
