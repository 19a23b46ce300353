"""Exporting the judgments for a researcher. Verdicts are updated first, and the export is logged."""

from collections.abc import Collection, Iterable, Iterator

from analysis.errors import suggestion
from analysis.formats.writers import FORMATS
from analysis.sources import read_sources
from experiments.models.study import Study
from experiments.operations.data.participant_export import WithParticipantColumns
from experiments.operations.judgments.filtered_export import Where, export_judgments
from experiments.operations.judgments.participant_variables import participant_columns
from experiments.operations.judgments.table import JudgmentsTable
from experiments.operations.refusals import Invalid, NotFound
from experiments.operations.study_lock_and_log import log_change
from experiments.operations.validation.verdicts import validate_if_due


def read_filters(texts: Iterable[str]) -> dict[str, list[str]]:
    """Parse texts such as `list=2`."""
    where: dict[str, list[str]] = {}
    for text in texts:
        column, equals, value = text.partition("=")
        if not equals:
            raise Invalid(
                "invalid", f"Write a filter as COLUMN=VALUE, such as list=2. This one is '{text:.80}'."
            )
        where.setdefault(column.strip(), []).append(value.strip())
    return where


def take_export(
    study: Study,
    format: str,
    where: Where,
    *,
    sources: Collection[str] = (),
    exact: bool = False,
    revisions: bool = False,
    add: Iterable[str] = (),
    by: str = "",
) -> Iterator[bytes]:
    """Export the judgments. A filter on `source` has the same effect as `sources`.

    The participants' variables in `add`, and those that a filter names, become the last columns.
    """
    if format not in FORMATS:
        raise NotFound(f"There is no format '{format}'. {suggestion(format, FORMATS)}")
    sources = [*sources, *read_sources(where.get("source", ()))]
    where = {column: values for column, values in where.items() if column != "source"}
    validate_if_due(study)
    offered = participant_columns(study) if where else {}
    added = list(dict.fromkeys([*add, *(column for column in where if column in offered)]))

    def extend(table: JudgmentsTable) -> JudgmentsTable | WithParticipantColumns:
        defused = format == "csv" and not exact
        return WithParticipantColumns(table, study, sources, added, defused=defused) if added else table

    pieces = export_judgments(
        study, format, sources=sources, where=where, exact=exact, revisions=revisions, extend=extend
    )
    filters = [
        f"{column} is {' or '.join(value or 'empty' for value in values)}"
        for column, values in {"source": sources, **where}.items()
        if values
    ]
    which = f", where {' and '.join(filters):.500}".replace("\0", "") if filters else ""
    log_change(study, f"Exported the judgments as {format}{which}.", by)
    return pieces
