"""Choosing the rows of a judgments table that belong in one model."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import as_labels, as_text, as_values, first_present, is_numeric, need_column, require
from analysis.design import MAX_POINTS, QuestionDesign, Scale, StudyDesign
from analysis.errors import FlorpError, suggestion
from analysis.messages import Message, setting
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.default_formula import GROUPS
from analysis.mixed.defaults.outcomes import Outcome, outcome_of
from analysis.mixed.defaults.trials import answers_to_model
from analysis.mixed.formula.variables import as_factor
from analysis.prose import counted, listed
from analysis.rows.factors import design_factors
from analysis.rows.missing_values import refuse_stray_codes
from analysis.rows.rows_to_analyse import FLAGS, NothingToAnalyse
from analysis.rows.stated_scales import scale_of, stated_scale
from analysis.rows.subsets import Subset, has_kinds, is_scored, level_of, spans_few_points, split_subsets
from analysis.rows.trials import TIME


@dataclass
class Rows:
    table: pd.DataFrame
    filters: dict[str, list[str]] = field(default_factory=dict)
    """For each column, the values that were kept; an empty cell is ""."""
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Sentences for a paper, on the misses and repeated displays that the model does not read."""

    def cells(self, column: str) -> pd.Series:
        return as_text(self.table[column]).fillna("")

    def present(self, column: str) -> list[str]:
        return list(self.cells(column).unique()) if column in self.table else []

    def keep(self, column: str, values: Sequence[str], advice: str = "") -> None:
        if column not in self.table:
            return
        kept = self.cells(column).isin(values)
        if not kept.any():
            hint = suggestion(values[0], filter(None, self.present(column)))
            raise NothingToAnalyse(
                "No judgment has {column}={values}. {hint}",
                code="no_such_rows",
                column=column,
                values=" or ".join(values),
                hint=hint,
            )
        if advice and not kept.all():
            others = listed([value or "empty" for value in self.cells(column)[~kept].unique()])
            self.notes.append(
                Message(
                    "Left out {rows} whose {column} is {others}. {advice}",
                    code="other_rows_left_out",
                    severity="note",
                    rows=counted(int((~kept).sum()), "row"),
                    column=column,
                    others=others,
                    advice=advice,
                )
            )
        self.table, self.filters[column] = self.table[kept], list(values)

    def keep_answers(self, columns: Collection[str], context: Context) -> None:
        self.table, filters, self.left_out = answers_to_model(self.table, list(columns), context.where)
        self.filters |= filters
        self.notes += self.left_out


def is_from_study(table: pd.DataFrame, context: Context) -> bool:
    return context.study is not None or all(column in table for column in (*FLAGS, "kind"))


class Design(NamedTuple):
    block: str
    scale: Scale
    factors: tuple[str, ...]
    groups: Sequence[str] = GROUPS
    value: str | None = None

    def outcome(self, table: pd.DataFrame | None) -> Outcome:
        outcome = outcome_of(self.scale, table)
        return replace(outcome, column=self.value or outcome.column)


def choose_design(rows: Rows, context: Context, settings: MixedSettings) -> Design:
    """Keep one question's targets and return its design, from the study or else inferred from the rows."""
    design = _find_design(rows, context, settings)
    if len(settings.order) > 2:
        design = design._replace(scale=Scale("ordinal", categories=tuple(settings.order)))
    if design.scale.elements == "chunks":
        raise FlorpError(
            "These rows are reading times. Use {analysis reading_times}, which also gives power. Or choose "
            "the words with {--where}, and give a {--formula} for log({time}).",
            code="no_default_model",
            time=TIME,
        )
    if not _implies_a_model(design.scale):
        raise FlorpError(
            "These responses are free text with no right answer, so no model follows from the design. For "
            "short answers, use {analysis cloze}. Or code them in a column of the export, and name it with "
            "{--value}.",
            code="no_default_model",
        )
    modelled = design.value or ("correct" if design.scale.scored else "response")
    rows.keep_answers([modelled, *design.factors], context)
    return design


def _implies_a_model(scale: Scale) -> bool:
    return scale.elements != "chunks" and (scale.scored or not scale.is_words)


def _find_design(rows: Rows, context: Context, settings: MixedSettings) -> Design:
    factors, block, question = tuple(dict.fromkeys(settings.factors)), settings.block, settings.question
    if context.study:
        if settings.value not in (None, TIME) or settings.groups:
            raise FlorpError(
                "{--groups}, and a {--value} other than rt_ms, are for a table. Use them on the study's "
                "export.",
                code="columns_for_study",
            )
        design = _choose_question(context.study, block, question, rows)
        if not rows.table.empty:
            rows.keep("block", [design.block])
            rows.keep("question", [design.question])
            rows.keep("kind", ["target"])
        scale = scale_of(rows.table, design.scale) or design.scale
        if settings.value and scale.elements:
            raise FlorpError(
                "This task has several rows for each answer, so no model of its times follows from the "
                "design. For reading, use {analysis reading_times}.",
                code="no_default_model",
            )
        scale = Scale("interval") if settings.value else scale
        return Design(design.block, scale, factors or design.factors, value=settings.value)
    value = settings.value
    if len(settings.groups) not in (0, 2):
        raise FlorpError(
            "{--groups} takes two columns, the participants' and then the items': subj,sentence.",
            code="two_groups_needed",
        )
    people, items = settings.groups or (None, None)
    usual_people = [name for name in PERSON_COLUMNS if name not in factors]
    groups = (
        need_column(rows.table, people, usual_people or PERSON_COLUMNS, "the participants", "groups"),
        need_column(rows.table, items, ("item", "stimulus"), "the items", "groups"),
    )
    columns = [*groups, *(factors or ["condition"]), *filter(None, [value])]
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise FlorpError(
            "'{twice}' can be only one of a factor, a group and the value.",
            code="column_twice",
            twice=twice[0],
        )
    require(rows.table, *columns)
    if block is None and "block" not in context.where and is_from_study(rows.table, context):
        block = _first_block(rows, columns, question)
    _keep_one_question(rows, columns, block, question, context, reads_answers=not value)
    factors = factors or tuple(design_factors(Subset(rows.table, {}), [*groups, value]))
    is_export = is_from_study(rows.table, context)
    if not value and is_scored(rows.table, is_export):
        scale = Scale("nominal", scored=True)
    elif (
        value in (None, "response") and (stated := stated_scale(rows.table)) and not (value and stated.typed)
    ):
        scale = stated
    elif value:
        scale = apparent_scale(rows.table[value].to_frame("response"))
    else:
        scale = apparent_scale(rows.table)
    if scale.level == "interval" and not (
        scale.categories or scale.bounds or settings.family or settings.order
    ):
        _check_apparent_interval(as_values(rows.table[value or "response"]), is_export)
    return Design(block or "", scale, factors, groups, value)


def _check_apparent_interval(numbers: pd.Series, is_export: bool) -> None:
    """Refuse numbers that may be a short scale. Other programs' scales need not start at 1."""
    refuse_stray_codes(numbers, setting("family", "gaussian"))
    if spans_few_points(numbers) and not is_export:
        raise FlorpError(
            "The whole numbers in '{column}' run from {low:g} to {high:g}. If they are part of a scale of "
            "over {most} points, or measurements, give {--family:gaussian}. If they number the points of a "
            "shorter scale, give {--family:ordinal}.",
            code="which_family",
            column=numbers.name,
            low=numbers.min(),
            high=numbers.max(),
            most=MAX_POINTS,
        )


def apparent_scale(rows: pd.DataFrame) -> Scale:
    """Infer the scale of `response` from its values. Used if no study says what the task was."""
    need_column(rows, "response", (), "the responses", "value")
    answered = rows.dropna(subset="response")
    values = as_values(answered["response"]).dropna()
    levels = as_factor(values).levels
    if first_present(answered, "option"):
        pairs = answered[["option", "response"]].drop_duplicates().sort_values("option")
        labelled = len(pairs) == len(levels) == 2
        return Scale("nominal", "option", tuple(as_labels(pairs["response"])) if labelled else ())
    if len(levels) == 2 or values.dtype != float:
        return Scale("nominal", categories=levels[::-1])
    return Scale(level_of(values))


def _first_block(rows: Rows, columns: list[str], question: str | None) -> str | None:
    """Choose the first block with targets. Blocks are modelled separately, because their tasks may differ."""
    if "block" in columns:
        return None
    wanted = rows.cells("kind") == "target"
    if question is not None and "question" in rows.table:
        wanted &= rows.cells("question") == question
    usable = Rows(rows.table[wanted].dropna(subset=columns))
    blocks = usable.present("block")
    if "question" in usable.table:
        unnamed = set(usable.cells("block")[usable.cells("question") == ""])
        blocks.sort(key=lambda block: block not in unnamed)
    if blocks[1:]:
        rows.notes.append(_other_blocks(blocks[0], blocks[1:]))
    return blocks[0] if blocks else None


def _other_blocks(chosen: str, others: list[str]) -> str:
    return Message(
        "This is for the block '{chosen}'. For {others}, give {--block}.",
        code="other_blocks",
        chosen=chosen,
        others=listed(others),
    )


def _choose_question(
    study: StudyDesign, block: str | None, question: str | None, rows: Rows
) -> QuestionDesign:
    """Return the question that was named, or else the first main task that has rows and factors."""
    targets = set(study.lists.loc[study.lists["kind"] == "target", "block"])
    choices = [each for each in study.questions if each.block in targets]
    for key, wanted in (("block", block), ("question", question)):
        known = [getattr(each, key) for each in choices]
        if wanted is not None and wanted not in known:
            hint = suggestion(wanted, dict.fromkeys(filter(None, known))) if any(known) else "It has none."
            raise FlorpError(
                "The study has no {key} '{wanted}' with target trials. {hint}",
                code="no_such_part",
                key=key,
                wanted=wanted,
                hint=hint,
            )
        values = rows.present(key) if wanted is None else [wanted]
        choices = [each for each in choices if getattr(each, key) in values] or choices
    if not choices:
        raise FlorpError(
            "The study has no block with target trials, so there is nothing to model.", code="no_targets"
        )
    chosen = min(choices, key=lambda each: (bool(each.question), not each.factors))
    if chosen.question:
        asked = [each for each in choices if each.block == chosen.block]
        asked = [each for each in asked if _implies_a_model(each.scale)] or asked
        if asked[1:]:
            raise _which_question([each.question for each in asked])
        chosen = asked[0]
    if others := list(dict.fromkeys(each.block for each in choices if each.block != chosen.block)):
        rows.notes.append(_other_blocks(chosen.block, others))
    return chosen


def _which_question(questions: list[str]) -> FlorpError:
    return FlorpError(
        "These rows answer several questions. Give {--question}. {hint}",
        code="which_question",
        hint=suggestion("", questions),
    )


def _questions_to_model(rows: Rows, columns: Collection[str], reads_answers: bool) -> list[str]:
    """The questions that have the model's columns. A display has no answers, and free text none to model."""
    subsets = split_subsets(rows.table.dropna(subset=[name for name in columns if name in rows.table]), None)
    if reads_answers:
        subsets = [each for each in subsets if not each.is_unanswered]
        subsets = [each for each in subsets if not each.is_text or first_present(each.rows, "correct")]
    return list(dict.fromkeys(each.keys.get("question", "") for each in subsets))


def keep_for_formula(
    rows: Rows, columns: Collection[str], block: str | None, question: str | None, context: Context
) -> None:
    """Keep the main task's targets, unless the formula, a setting or a filter says otherwise."""
    _keep_one_question(rows, columns, block, question, context, reads_answers="response" in columns)
    rows.keep_answers(columns, context)


def _keep_one_question(
    rows: Rows,
    columns: Collection[str],
    block: str | None,
    question: str | None,
    context: Context,
    reads_answers: bool,
) -> None:
    judgments = is_from_study(rows.table, context)
    if not judgments and (block is not None or question is not None):
        raise FlorpError(
            "{--block} and {--question} are for a study or its export. Here, use {--where}.",
            code="block_without_study",
        )
    if block is not None:
        rows.keep("block", [block])
    if question is not None:
        rows.keep("question", [question])
    if has_kinds(rows.table) and "kind" not in context.where and len(kinds := rows.present("kind")) > 1:
        wanted = ["target", "filler"] if "kind" in columns or "target" not in kinds else ["target"]
        rows.keep(
            "kind", wanted, Message("To choose other kinds, give {--where:kind=…}.", code="other_kinds")
        )
    if not judgments:
        return
    if "question" not in {*context.where, *columns} and len(questions := rows.present("question")) > 1:
        wanted = [""] if "" in questions else _questions_to_model(rows, columns, reads_answers) or questions
        if wanted[1:]:
            raise _which_question(sorted(wanted))
        advice = Message("To model another question, give {--question}.", code="other_questions")
        rows.keep("question", wanted, advice)
    usable = Rows(rows.table.dropna(subset=[column for column in columns if column in rows.table]))
    if (blocks := usable.present("block")) and len(blocks) < len(rows.present("block")):
        rows.keep("block", blocks, "The formula's columns are empty there.")
    if len(blocks) > 1 and "block" not in {*context.where, *columns}:
        if "response" in columns and _has_several_scales(rows, context):
            raise FlorpError(
                "The blocks {blocks} have different scales. Choose one with {--block}.",
                code="different_scales",
                blocks=listed(blocks),
            )
        rows.notes.append(
            Message(
                "The model pools the blocks {blocks}. Choose one with {--block}, or make block a term.",
                code="pooled_blocks",
                blocks=listed(blocks),
            )
        )
    elif "response" in columns and len(blocks) == 1 and _has_several_scales(rows, context):
        raise FlorpError(
            "The questions {questions} have different scales. Choose one with {--question}.",
            code="different_scales",
            questions=listed([name or "(main)" for name in rows.present("question")]),
        )


def _answered(rows: Rows, context: Context) -> list[Subset]:
    return [each for each in split_subsets(rows.table, context.study) if not each.is_unanswered]


def _has_several_scales(rows: Rows, context: Context) -> bool:
    """Where an export states no scale, its ratings share one, but choices and words still differ from it."""
    subsets = [each for each in _answered(rows, context) if "response" in each.rows]
    return len({each.scale or (each.is_choice, is_numeric(each.rows["response"])) for each in subsets}) > 1


def designs_of(rows: Rows, context: Context) -> list[QuestionDesign]:
    """The designs of the rows' questions, if the study or the export gives a scale for all of them."""
    subsets = split_subsets(rows.table, context.study)
    found = [
        QuestionDesign(each.keys.get("block", ""), each.keys.get("question", ""), each.scale, each.factors)
        for each in subsets
        if each.scale
    ]
    return found if context.study or len(found) == len(subsets) else []
