"""Running an analysis, and recording its settings, version and input in the result."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.base import Context, Settings
from analysis.columns import as_text
from analysis.errors import FlorpError, about_table
from analysis.figure_checks import style_warnings
from analysis.figure_style import combined, styled
from analysis.messages import Message
from analysis.participants.columns import method_sentences, with_participant_columns
from analysis.pydantic_faults import parse
from analysis.references import cite
from analysis.registry import get_analysis
from analysis.results import Result
from analysis.rows.row_types import one_type_of_row
from analysis.rows.rows_to_analyse import Selection, choose_rows, no_rows, plain_table, with_missing_values
from analysis.rows.second_participations import without_second_participations
from analysis.rows.stated_scales import refuse_edited_scale
from analysis.rows.trials import reads_first_times, without_repeats

OpenTable = Callable[[str, str], pd.DataFrame | Path]
"""Takes a setting's name and value, and returns the whole table that the value names."""


def run_analysis(
    name: str,
    data: pd.DataFrame | Path,
    settings: Mapping[str, Any],
    *,
    selection: Selection | None = None,
    context: Context | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    open_table: OpenTable | None = None,
) -> Result:
    """Second tables are opened only by `open_table`, because only the caller knows what is allowed."""
    analysis = get_analysis(name)
    selection = replace(selection or Selection(), further_sources=analysis.further_sources)
    origin = data.name if isinstance(data, Path) else ""
    context = replace(context or Context(), where=selection.where, origin=origin)
    supplied = context.study.settings.get(name, {}) if context.study else {}
    parsed = parse(analysis.settings, {**supplied, **settings})
    notes: list[str] = []
    table = plain_table(data, [*parsed.columns(), *selection.where], notes, encoding, sheet)
    # Drop this reference, so that the whole table is freed once its rows have been chosen.
    data = data if isinstance(data, Path) else pd.DataFrame()
    with _errors_naming_file(data):
        named, width = [*parsed.named_columns(), *selection.where], table.shape[1]
        table = with_participant_columns(table, named, context.study, notes, analysis.sees_excluded)
    context = replace(context, added=tuple(table.columns[width:]))
    table = choose_rows(table, selection, analysis.sees_excluded, notes)
    if not analysis.sees_excluded:
        refuse_edited_scale(table)
    if not analysis.sees_repeats and reads_first_times([*parsed.columns(), *selection.where]):
        table = without_repeats(table, notes)
    if not (context.study or analysis.reads_corpus):
        table = with_missing_values(table, selection, parsed.columns(), getattr(parsed, "order", ()), notes)
        # An analysis that judges who counts needs every row.
        if not analysis.sees_excluded:
            with _errors_naming_file(data):
                table = one_type_of_row(table, selection.where, parsed.named_columns(), notes)
            table = without_second_participations(table, [*selection.where, *parsed.named_columns()], notes)
    if table.empty and analysis.needs_judgments:
        whose = f"{' or '.join(selection.sources)} " if selection.sources else ""
        message = Message("There are no {whose}judgments to analyse.", code="no_judgments", whose=whose)
        with _errors_naming_file(data):
            raise no_rows(message, notes)
    others = {
        setting: _second_table(setting, parsed, selection, open_table, notes)
        for setting in parsed.named_tables()
    }

    style = combined(context.study.figures if context.study else None, parsed.figures)
    with _errors_naming_file(data), styled(style):
        result = analysis.run(table, parsed, replace(context, tables=others))
    result.figures = {key: replace(each, name=key) for key, each in result.figures.items()}
    result.warnings += style_warnings(result.figures.values(), parsed.figures)
    result.method = [*method_sentences(context.added, notes), *result.method]
    result.references = list(dict.fromkeys([*result.references, *cite(*analysis.works)]))
    result.analysis, result.version, result.seed = name, version("florp"), parsed.seed
    result.settings = parsed.model_dump(mode="json") | result.settings
    result.settings.pop("figures")
    if changed := style.model_dump(mode="json", exclude_defaults=True):
        result.settings["figures"] = changed
    if selection.where:
        result.settings["where"] = {column: list(values) for column, values in selection.where.items()}
    result.input_hash = _hash(table, *others.values())
    result.warnings[:0] = notes
    if any("source" in each and (each["source"] == "simulated").any() for each in (table, *others.values())):
        result.simulated = True
        result.warnings.insert(
            0, Message("These results come from simulated participants.", code="simulated")
        )
        result.paragraph = f"[Simulated data] {result.paragraph}"
        result.figures = {key: replace(each, stamp="Simulated data") for key, each in result.figures.items()}
    return result


@contextmanager
def _errors_naming_file(data: pd.DataFrame | Path) -> Iterator[None]:
    """Put the file's name in front of any error."""
    try:
        yield
    except FlorpError as error:
        if isinstance(data, Path):
            error.args = (error.message.within("{path}: {message}", path=data),)
        raise


def _second_table(
    setting: str, settings: Settings, first: Selection, open_table: OpenTable | None, notes: list[str]
) -> pd.DataFrame:
    named = settings.named_tables()[setting]
    if open_table is None:
        raise FlorpError(
            "The setting '{setting}' names a second table, which cannot be opened here.",
            code="second_table_unavailable",
            setting=setting,
        )
    filters = getattr(settings, f"{setting}_where", {})
    where = {column: [kept] if isinstance(kept, str) else kept for column, kept in filters.items()}
    read_notes: list[str] = []
    table = plain_table(open_table(setting, named), [*settings.columns(), *where], read_notes)
    # A model's answers may well be scored by people's ratings, so the first table's source is only preferred.
    has_same = "source" in table and "source" not in where and table["source"].isin(first.sources).any()
    with about_table(setting, notes) as own:
        own += read_notes
        table = with_participant_columns(table, where, None, own)
        selection = Selection(where, first.sources if has_same else ())
        order = getattr(settings, f"{setting}_order", ()) or getattr(settings, "order", ())
        table = with_missing_values(choose_rows(table, selection, False, own), selection, (), order, own)
        table = one_type_of_row(table, where, (), own)
        refuse_edited_scale(table)
        if table.empty:
            raise no_rows(Message("There are no rows to use yet.", code="no_judgments"), own)
    return table


def _hash(*tables: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for table in tables:
        digest.update(repr(list(table.columns)).encode())
        for _, column in table.items():
            digest.update(pd.util.hash_pandas_object(as_text(column), index=False).to_numpy().tobytes())
    return digest.hexdigest()
