"""The second table that an analysis names on the server: a study by its slug, or `upload:N`. Never a path."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from analysis.errors import FlorpError
from analysis.pydantic_faults import Fault, InvalidDeclaration
from analysis.registry import ANALYSES, get_analysis
from analysis.sources import SOURCES
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.access import Right, rights_of, studies_for
from experiments.operations.jobs.scheduling import columns_of, is_final
from experiments.operations.judgments.table import judgments_frame
from experiments.operations.results.uploads import MOST_BYTES_UNPACKED, uploads_of
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.schema.study import PlannedAnalysis

if TYPE_CHECKING:
    import pandas as pd

    from analysis.runner import OpenTable

HOW_TO_NAME = "Name a study, or a table uploaded to Florp as upload:N, where N is its number."


def named_tables(request: Mapping[str, Any]) -> dict[str, str]:
    """Return the table that each of a request's table settings names."""
    if request.get("analysis") not in ANALYSES:
        return {}
    settings = get_analysis(request["analysis"]).settings.table_settings()
    return {key: str(request[key]) for key in settings if request.get(key) is not None}


def find_table(named: str) -> Study | Upload | None:
    """Find a study or an upload, without checking access."""
    if number := re.fullmatch(r"upload:([0-9]{1,9})", named):
        return Upload.objects.defer("content").filter(pk=int(number[1])).first()
    return Study.objects.filter(slug=named).first() if named.isprintable() else None


def tables_for(user: Any) -> list[tuple[str, str]]:
    """Return the name and label of each table that a form offers this user."""
    studies = studies_for(user, Right.READ).order_by("title", "slug").values_list("slug", "title")
    uploads = uploads_of(user).values_list("pk", "name")
    return [
        *((slug, f"Study: {title} ({slug})") for slug, title in studies),
        *((f"upload:{pk}", f"Uploaded table {pk}: {name}") for pk, name in uploads),
    ]


def _may_read(user: Any, table: Study | Upload | None) -> bool:
    if isinstance(table, Upload):
        return bool(user.is_active and (user.is_superuser or table.owner_id == user.pk))
    return table is not None and Right.READ in rights_of(user, table)


def table_faults(user: Any, planned: PlannedAnalysis, at: tuple[str | int, ...] = ()) -> Iterator[Fault]:
    """Yield a fault for each unreadable table. A missing table and someone else's get the same words."""
    for key, named in named_tables(planned.model_dump()).items():
        if not _may_read(user, find_table(named)):
            yield Fault((*at, key), f"there is no study or table '{named}' that you may read. {HOW_TO_NAME}")


def check_tables(user: Any, planned: PlannedAnalysis) -> None:
    if faults := list(table_faults(user, planned)):
        raise InvalidDeclaration(faults)


def check_for_team(study: Study, planned: PlannedAnalysis) -> None:
    """Check access for an automatic run. Since it was set up, a role may have ended or a slug been reused.

    A study with no team passes, since it belongs to those who run the server.
    """
    for key, named in named_tables(planned.model_dump()).items():
        team, table = study.memberships.select_related("user"), find_table(named)
        if team and not any(_may_read(member.user, table) for member in team):
            raise FlorpError(
                "The setting '{key}' names '{named}', which is no study or table that anyone on this "
                "study's team may read. {how_to_name}",
                code="table_not_readable",
                key=key,
                named=named,
                how_to_name=HOW_TO_NAME,
            )


def further_columns(planned: PlannedAnalysis) -> list[str]:
    tables = filter(None, map(find_table, named_tables(planned.model_dump()).values()))
    return [column for table in tables for column in columns_of(table)]


def opener_for(planned: PlannedAnalysis) -> OpenTable:
    """Return a function that opens tables unchecked. Call `check_tables` or `check_for_team` first."""

    def open_table(setting: str, named: str) -> pd.DataFrame:
        table = find_table(named)
        if table is None:
            raise FlorpError(
                "The setting '{setting}' names '{named}', which is not there. {how_to_name}",
                code="no_such_table",
                setting=setting,
                named=named,
                how_to_name=HOW_TO_NAME,
            )
        return study_table(table) if isinstance(table, Study) else _upload_table(table, planned)

    return open_table


def study_table(study: Study) -> pd.DataFrame:
    """Return the judgments of every source. The analysis's runner selects from them."""
    validate_if_due(study)
    study = Study.objects.get(pk=study.pk)
    table = judgments_frame(study, SOURCES)
    if (table["source"] == "human").any() and not is_final(study):
        table.attrs["warnings"] = [
            f"The study '{study.slug}' is neither full nor closed, so this may change."
        ]
    return table


def _upload_table(upload: Upload, planned: PlannedAnalysis) -> pd.DataFrame:
    from analysis.formats.tables import parse_table

    return parse_table(
        bytes(upload.content),
        upload.name,
        expected=get_analysis(planned.analysis).settings.model_validate(planned.settings).columns(),
        encoding=upload.encoding or None,
        sheet=upload.sheet or None,
        max_bytes=MOST_BYTES_UNPACKED,
    )
