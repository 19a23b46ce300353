"""Whether the planned formulas can be fitted to what a design will give."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from analysis.coding import codes
from analysis.errors import FlorpError, fault_message, suggestion
from analysis.lazy_imports import pd
from analysis.messages import Message
from analysis.mixed.formula.syntax import names_in
from analysis.mixed.formula.terms import Formula, parse_formula
from analysis.name_matching import fold
from analysis.pydantic_faults import Fault
from experiments.spec.build.blanks import asks_for_words
from experiments.spec.build.design import Design
from experiments.spec.build.list_table import list_table
from experiments.spec.build.script import further_columns
from experiments.spec.schema.columns import RESERVED
from experiments.spec.schema.study import PlannedAnalysis

PEOPLE = ("participant", "participation")
"""A person has one list, so what does not vary within a list does not vary within a person."""


def formula_faults(design: Design) -> Iterator[Fault]:
    """Check each formula. A `fault` would stop the analysis, and a warning would change its model."""
    planned = [(place, each) for place, each in enumerate(design.spec.analyses) if "formula" in each.settings]
    if not planned:
        return
    trials = list_table(design.script, design.stimuli, design.lists)
    for place, each in planned:
        path = ("analyses", place, "formula")
        try:
            formula = parse_formula(str(each.settings["formula"]))
        except FlorpError as error:
            yield Fault(path, error)
            continue
        found = [*_unknown_columns(design, each, formula)] or _term_warnings(_analysed(trials, each), formula)
        yield from (Fault(path, message) for message in found)


def _unknown_columns(design: Design, planned: PlannedAnalysis, formula: Formula) -> Iterator[Message]:
    blocks = design.spec.task_blocks
    columns = [
        *design.script.own_columns(),
        *RESERVED,
        *(each.name for each in further_columns([design.script])),
    ]
    columns += codes.NAMES if asks_for_words(blocks) else ()
    known = set(map(fold, columns))
    # Language models' answers bring columns of their own.
    for name in formula.columns if "model" not in planned.sources else ():
        if fold(name) not in known:
            yield fault_message(
                "the formula names '{name}', but the study will have no such column. {hint}",
                code="no_such_column",
                name=name,
                hint=suggestion(name, columns),
            )


def _analysed(trials: pd.DataFrame, planned: PlannedAnalysis) -> pd.DataFrame:
    trials = trials.rename(columns=fold)
    trials = trials.loc[:, ~trials.columns.duplicated()]
    filters = {"kind": ["target"]} | {fold(column): values for column, values in planned.filters.items()}
    for column, values in filters.items():
        with suppress(KeyError):
            trials = trials[trials[column].isin(values)]
    return trials


def _term_warnings(trials: pd.DataFrame, formula: Formula) -> Iterator[Message]:
    def designed(names: list[str]) -> list[str]:
        return [name for name in map(fold, names) if name in trials.columns]

    for name in designed(names_in(*formula.fixed.variables)):
        if len(levels := set(trials[name]) - {""}) < 2:
            yield Message(
                "'{name}' has {count} among the items that are analysed, so the formula cannot test it.",
                code="constant_predictor",
                name=name,
                count="only one value" if levels else "no value",
            )
    for term in formula.random:
        named = names_in(*term.group)
        groups = designed(["list" if fold(name) in PEOPLE else name for name in named])
        if len(groups) < len(named) or trials.empty:
            continue
        for name in designed(names_in(*term.effects.variables)):
            if name in groups or trials.groupby(groups)[name].nunique().max() < 2:
                yield Message(
                    "'{name}' never varies within one {group}, so its slope in {term} cannot be estimated. "
                    "Take it out of that term.",
                    code="slope_between_groups",
                    name=name,
                    group=term.name,
                    term=str(term),
                )
