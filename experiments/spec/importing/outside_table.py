"""Reads a table of judgments collected outside Florp, and groups its rows into participations."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, NoReturn

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import as_numbers, first_present
from analysis.errors import FlorpError, fault_message, faulty_rows
from analysis.fault_locations import file_fault, in_file
from analysis.formats.ibex.answers import form_fields, is_converted
from analysis.formats.ibex.results import ADDRESS
from analysis.messages import Message, as_message
from analysis.prose import counted, some
from experiments.spec.build.script import Script, further_columns
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.importing.chunk_rows import chunk_questions, with_chunk_columns
from experiments.spec.importing.matching import IBEX_NUMBER, Matcher, Unmatched
from experiments.spec.importing.rows import RowReader, merged
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.steps.measures import without_measures
from experiments.task_types.base import BadResponse, Cells, Judgment
from experiments.task_types.likert import LABEL

PARTICIPATION_COLUMNS = ("participation", "submission")
POSITION_COLUMNS = ("position", "trial")
NUMBER_COLUMNS = ("rt_ms", "away_ms", "response_position", "times_shown")
OTHER_COLUMNS = (
    "response",
    "question",
    "status",
    "source",
    "excluded",
    "exclusion_reason",
    "answered_at",
    "trial_type",
)
COLUMNS = (*PERSON_COLUMNS, *PARTICIPATION_COLUMNS, *POSITION_COLUMNS, *NUMBER_COLUMNS, *OTHER_COLUMNS)
LIKE_SECONDS = 60
TIME_LIKE = re.compile(r"(rt|(reaction|response)[ _.-]?time)([\W_]*ms\W*)?", re.IGNORECASE)
LOGGED_ITEM = re.compile(r"(logged_)?item[ _.-]?(id|n[or]|num|number)?", re.IGNORECASE)


class OutsideAnswer(NamedTuple):
    """The answer to one step, from one row or several. `position` is 0 where the file gives none."""

    position: int
    stimulus: int
    response: Any
    judgments: list[Judgment]
    rt_ms: float | None
    away_ms: float | None
    answered_at: datetime | None
    times_shown: int | None


@dataclass
class OutsideParticipation:
    participant: str
    label: str
    """The file's own name for the participation."""
    rows_by_stimulus: list[tuple[int, Cells]] = field(default_factory=list)
    answers: list[OutsideAnswer] = field(default_factory=list)
    latest: dict[int, int] = field(default_factory=dict)
    """By stimulus, the offset of its last answer."""

    @property
    def sender(self) -> str:
        """Who sent it, according to the file. Ibex's address hash is the same for all who share it."""
        return self.stated(ADDRESS) or self.participant

    def stated(self, column: str) -> str:
        """The column's value, if every row has the same."""
        values = {row.get(column, "").strip() for _, row in self.rows_by_stimulus}
        return values.pop() if len(values) == 1 else ""


def with_authors_items(table: pd.DataFrame) -> pd.DataFrame:
    """In an Ibex file, replace `item` with the item that the script's author logged, if there is one."""
    if not is_converted(table) or "item" not in table.columns:
        return table
    table = table.rename(columns={"item": IBEX_NUMBER})
    logged = sorted(filter(LOGGED_ITEM.fullmatch, table.columns), key=lambda name: name != "logged_item")
    return table.assign(item=table[logged[0]]) if logged else table


class OutsideTable:
    def __init__(
        self,
        table: pd.DataFrame,
        name: str,
        script: Script,
        stimuli: Mapping[int, Stimulus],
        lists: Mapping[str, Collection[int]],
    ) -> None:
        self.name, self.script, self.stimuli = name, script, stimuli
        self.warnings: list[str] = []
        self._rows = RowReader(script, stimuli)
        self._unfit: list[tuple[int, Cells, ValueError]] = []
        self._types_found: set[str] = set()
        self._participations: dict[tuple[str, str], OutsideParticipation] = {}
        if table.empty:
            raise FlorpError("{file} holds no judgments.", code="no_judgments", file=name)
        is_read = bool(chunk_questions(script))
        table = with_chunk_columns(table) if is_read else table
        cells = table.mask(table == "")
        self._person = first_present(cells, *PERSON_COLUMNS) or self._refuse_missing("participant")
        self._participation = first_present(cells, *PARTICIPATION_COLUMNS) or self._person
        self._position = first_present(cells, *POSITION_COLUMNS) or ""
        if not first_present(cells, "response", *(["element"] if is_read else [])):
            self._refuse_missing("response")
        self._matcher = Matcher(script, stimuli, lists, table.columns)
        if not set(self._matcher.columns) - {"block", "kind", "condition", "list"}:
            self._refuse_missing("item")
        self._read(table, self._numbers(cells))
        self._check_repeats()

    def _refuse_missing(self, column: str) -> NoReturn:
        raise FlorpError(
            "{file} has no column '{column}'. Add it, or name yours: {--column:{column}=NAME}.",
            code="no_such_column",
            column=column,
            file=self.name,
        )

    def _numbers(self, cells: pd.DataFrame) -> pd.DataFrame:
        time = "rt_ms" if "rt_ms" in cells else next(filter(TIME_LIKE.fullmatch, cells.columns), "rt_ms")
        try:
            numbers = cells.reindex(columns=[time, *NUMBER_COLUMNS[1:]]).apply(
                as_numbers, warnings=self.warnings
            )
        except FlorpError as error:
            raise FlorpError(in_file(self.name, error)) from None
        if time != "rt_ms":
            if (numbers[time] < LIKE_SECONDS).mean() > 0.5:
                raise file_fault(
                    self.name,
                    "'{time}' looks like seconds. Add a column 'rt_ms' with milliseconds, or import "
                    "without times: {--column:rt_ms=}.",
                    code="times_in_seconds",
                    time=time,
                )
            self.warnings.append(
                Message("The column '{time}' was read as milliseconds.", code="time_column", time=time)
            )
        return numbers.astype(object).where(numbers.notna(), None)

    def _read(self, table: pd.DataFrame, numbers: pd.DataFrame) -> None:
        matched = self._with_ratings_from_one(self._matched(table))
        blank, measures = 0, dict(zip(numbers.index, numbers.to_numpy().tolist(), strict=True))
        for number, row, stimulus in matched:
            rt_ms, away_ms, place, times_shown = measures[number]
            key = person, label = row[self._person].strip(), row[self._participation].strip()
            try:
                if not person:
                    raise Unmatched("'{column}' is empty", code="empty_cell", column=self._person)
                judged = self._rows.read(stimulus, row, rt_ms)
                when = _time(row.get("answered_at", "").strip())
            except (Unmatched, BadResponse) as fault:
                self._unfit.append((number, row, fault))
                continue
            if judged is None:
                blank += 1
                continue
            # Only the file knows where the choices were on the screen.
            response, judgments = judged
            judgments = [each._replace(response_position=place and int(place)) for each in judgments]
            position = row.get(self._position, "").strip()
            answer = OutsideAnswer(
                int(position) if position.isdecimal() and len(position) < 9 else 0,
                *(stimulus, response, judgments, None if "rt_ms" in (judgments[0].details or {}) else rt_ms),
                *(away_ms, when, int(times_shown) if times_shown and 1 <= times_shown < 1e6 else None),
            )
            self._add(self._participations.setdefault(key, OutsideParticipation(person, label)), row, answer)
            self._types_found.add(_ibex_type(row))
        if blank:
            self.warnings.append(
                Message(
                    "Left out {rows_left} with no response.",
                    code="blank_rows",
                    rows_left=counted(blank, "row"),
                )
            )

    def _matched(self, table: pd.DataFrame) -> list[tuple[int, Cells, int]]:
        """Return the number, cells and stimulus of each row that matches a stimulus."""
        columns, matches = list(table.columns), []
        forms = set(table.index[form_fields(table)]) if is_converted(table) else set()
        for number, values in zip(table.index, table.to_numpy(dtype=object).tolist(), strict=True):
            row = dict(zip(columns, values, strict=True))
            try:
                if number in forms:
                    raise Unmatched("this is a field of a form", code="form_field")
                matches.append((number, row, self._matcher.find(row)))
            except Unmatched as fault:
                self._unfit.append((number, row, fault))
        # If most rows match by text, a row that does not is probably from a questionnaire.
        if 2 * sum(match.guessed for *_, match in matches) < len(matches):
            why = Unmatched("the study has no stimulus with this row's text", code="unknown_text")
            self._unfit += [(number, row, why) for number, row, match in matches if match.guessed]
            matches = [each for each in matches if not each[2].guessed]
        elif matches:
            self.warnings.append(
                Message(
                    "{file}: rows without the study's text were matched by Ibex's item number, which also "
                    "counts instructions and practice. Check that the study's items have those numbers.",
                    code="matched_by_number",
                    file=self.name,
                )
            )
        return [(number, row, match.stimulus) for number, row, match in matches]

    def _with_ratings_from_one(self, matched: list[tuple[int, Cells, int]]) -> list[tuple[int, Cells, int]]:
        """Add 1 to jsPsych's ratings. It records the button's index from 0, and never its label."""
        by_scale: dict[tuple[str, ...], list[tuple[int, Cells, int]]] = defaultdict(list)
        for number, row, stimulus in matched:
            block = self.script.by_name[self.stimuli[stimulus].block]
            if (
                isinstance(block, TaskBlock)
                and row["response"].strip().isdecimal()
                and not row.get("question")
            ):
                scale = block.task_type.scale()
                if scale.level != "nominal" and scale.categories and "0" not in scale.categories:
                    by_scale[tuple(scale.categories)].append((number, row, stimulus))
        ratings: dict[int, str] = {}
        for points, rows in by_scale.items():
            places = {number: int(row["response"][:9]) for number, row, _ in rows}
            pressed = {
                number: places[number]
                for number, row, _ in rows
                if row.get("trial_type", "").endswith("button-response")
            }
            # If the top of the scale occurs, someone has already added the 1.
            if pressed and max(pressed.values()) < len(points):
                ratings |= {number: points[place] for number, place in pressed.items()}
            zeros = [number for number, place in places.items() if place == 0 and number not in ratings]
            if zeros and max(places.values()) < len(points):
                raise file_fault(
                    self.name,
                    "the response is 0, and none is {top}, so this file seems to count its buttons from 0. "
                    "The study's scale runs from 1 to {top}. Add 1 to every rating or, if 0 means no answer, "
                    "empty those cells. Nothing was imported.",
                    code="ratings_from_zero",
                    row=zeros[0],
                    top=points[-1],
                )
        if ratings:
            self.warnings.append(
                Message(
                    "jsPsych counts its buttons from 0, so 1 was added to {ratings}. "
                    "To take them as written, give {--column:trial_type=}.",
                    code="buttons_from_zero",
                    ratings=counted(len(ratings), "rating"),
                )
            )
        return [
            (number, {**row, "response": ratings[number]} if number in ratings else row, stimulus)
            for number, row, stimulus in matched
        ]

    def _check_repeats(self) -> None:
        """Report repeated answers about a stimulus. A second one may answer a different question."""
        repeats = []
        columns = (each for each in further_columns([self.script]) if each != LABEL)
        details = [each.name for each in columns if each.type == "text" or each.name == "element"]
        for participation in self._participations.values():
            seen: dict[tuple[object, ...], Cells] = {}
            for stimulus, row in participation.rows_by_stimulus:
                first = seen.setdefault((stimulus, *map(row.get, ["question", *details])), row)
                if first is row:
                    continue
                said = Message(
                    "'{participant}' answers '{stimulus}' more than once",
                    code="repeated_answer",
                    participant=participation.participant,
                    stimulus=self.stimuli[stimulus].key,
                )
                if _ibex_type(row) and first.get("trial") == row.get("trial"):
                    for column in ("controller", "field", "element"):
                        if first.get(column) != row.get(column):
                            raise file_fault(
                                self.name,
                                "in one trial, {said}. Nothing was imported. Choose with "
                                "{--where:{column}={one}} or {--where:{column}={other}}.",
                                code="two_answers",
                                said=said,
                                column=column,
                                one=first[column],
                                other=row[column],
                            )
                repeats.append(said)
        if repeats:
            self.warnings.append(
                Message(
                    "{first}. Kept {repeats}.",
                    code="repeats_kept",
                    first=repeats[0],
                    repeats=counted(len(repeats), "such repeat"),
                )
            )

    def _add(self, participation: OutsideParticipation, row: Cells, answer: OutsideAnswer) -> None:
        participation.rows_by_stimulus.append((answer.stimulus, row))
        place = participation.latest.get(answer.stimulus)
        if place is None or not _are_parts_of_one_step(participation.answers[place], answer):
            participation.latest[answer.stimulus] = len(participation.answers)
            participation.answers.append(answer)
            return
        # A trial's time is that of its main question, whichever row comes first.
        first, second = sorted([participation.answers[place], answer], key=lambda each: each.rt_ms is None)
        rows = second.judgments
        if first.rt_ms is not None:
            # If a further row only repeats the trial's time, its own time is unknown.
            rows = [
                row.with_details(rt_ms=None) if (row.details or {}).get("rt_ms") == first.rt_ms else row
                for row in rows
            ]
        participation.answers[place] = first._replace(
            response=merged(first.response, second.response), judgments=first.judgments + rows
        )

    def participations(self, *, skip_unmatched: bool) -> list[OutsideParticipation]:
        """Return the participations in file order. Raises for unmatched rows, unless they are skipped."""
        self._unfit.sort(key=lambda unfit: unfit[0])
        # An Ibex file also holds forms and practice. A type with no matching row is left out whole.
        foreign = Counter(_ibex_type(row) for _, row, _ in self._unfit if self._is_foreign(row))
        unfit = [(number, why) for number, row, why in self._unfit if not self._is_foreign(row)]
        faults = [
            in_file(self.name, as_message(why, "fault").within("{message}."), row=number)
            for number, why in unfit
        ]
        if faults and not (skip_unmatched and self._participations):
            # Responses that do not fit suggest another coding, under which the rest would be wrong too.
            if any(isinstance(why, BadResponse) for _, why in unfit):
                advice = "Nothing was imported. Write the responses as the study has them, in every row."
            else:
                advice = (
                    "Nothing was imported. Correct these rows, or leave them out with {--skip-unmatched}."
                )
            raise faulty_rows(faults, fault_message(advice, code="nothing_imported"))
        if not self._participations:
            raise FlorpError("{file} holds no judgments.", code="no_judgments", file=self.name)
        if faults:
            self.warnings.append(
                Message(
                    "Left out {count} that did not fit. The first: {first}",
                    code="unfit_rows",
                    count=counted(len(faults), "row"),
                    first=faults[0],
                )
            )
        if foreign:
            types = some(f"{name} ({count:,})" for name, count in foreign.items())
            self.warnings.append(
                Message(
                    "Left out the rows of these types, which the study lacks: {types}.",
                    code="foreign_types",
                    types=types,
                )
            )
        for participation in self._participations.values():
            participation.answers = _numbered(participation.answers)
        return list(self._participations.values())

    def _is_foreign(self, row: Cells) -> bool:
        return bool(self._types_found) and _ibex_type(row) not in {"", *self._types_found}


def _are_parts_of_one_step(one: OutsideAnswer, other: OutsideAnswer) -> bool:
    if merged(one.response, other.response) is None:
        return False
    new = without_measures(other.judgments[0])
    rows = map(without_measures, one.judgments)
    return all((each.question, each.details) != (new.question, new.details) for each in rows)


def _ibex_type(row: Cells) -> str:
    return f"{row['controller']} '{row['type']}'" if IBEX_NUMBER in row else ""


def _numbered(answers: list[OutsideAnswer]) -> list[OutsideAnswer]:
    """Keep the file's positions if they are all different. Otherwise number the answers in row order."""
    positions = {answer.position for answer in answers}
    if 0 not in positions and len(positions) == len(answers):
        return answers
    return [answer._replace(position=position) for position, answer in enumerate(answers, 1)]


def _time(text: str) -> datetime | None:
    try:
        when = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise BadResponse(
            "'answered_at' is '{text:.40}', but should look like 2026-01-31T14:05:00Z",
            code="bad_time",
            text=text,
        ) from None
    return when and (when if when.tzinfo else when.replace(tzinfo=UTC))
