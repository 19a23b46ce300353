"""Running an analysis on whatever a user points at: a DataFrame, a file, a study's folder or its slug."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.base import Context, Progress, ignore_progress
from analysis.columns import as_text
from analysis.parallel import process_map
from analysis.registry import get_analysis
from analysis.results import Result
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import OpenTable, run_analysis
from analysis.sources import read_sources


def analyze(
    name: str,
    data: pd.DataFrame | str | Path,
    /,
    *,
    where: Mapping[str, Any] | None = None,
    source: str | Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress = ignore_progress,
    **settings: Any,
) -> Result:
    """Run the analysis `name` on a DataFrame, a table file or a study's slug.

    `where` gives the value or values to keep in each column, and `source` the kinds of respondent. Any
    other keyword is one of the analysis's settings, and one that names a second table takes whatever `data`
    does. Raises FlorpError for input that it cannot use.
    """
    others = {key: settings[key] for key in get_analysis(name).settings.table_settings() if key in settings}
    for key, other in others.items():
        if isinstance(other, pd.DataFrame | PathLike):
            settings[key] = "(a DataFrame)" if isinstance(other, pd.DataFrame) else fspath(other)
        if isinstance(filters := settings.get(f"{key}_where"), Mapping):
            settings[f"{key}_where"] = {column: _as_texts(values) for column, values in filters.items()}
    kept = {column: _as_texts(values) for column, values in (where or {}).items()}
    selection = Selection(kept, read_sources(_as_texts(source)))
    context = Context(progress=progress, map=process_map)

    def open_table(setting: str, named: str) -> pd.DataFrame | Path:
        return others[setting] if isinstance(others[setting], pd.DataFrame) else _open(named)

    if not isinstance(data, pd.DataFrame):
        if _is_study(data):
            return _analyze_study(name, str(data), settings, selection, context, open_table)
        data = Path(data)
    return run_analysis(
        name,
        data,
        settings,
        selection=selection,
        context=context,
        encoding=encoding,
        sheet=sheet,
        open_table=open_table,
    )


def _is_study(place: str | Path) -> bool:
    path = Path(place)
    return not path.is_file() and (path.is_dir() or bool(re.fullmatch(r"[\w-]+", str(place))))


def slug_of(place: str) -> str | None:
    """Return the slug of a study given by slug or folder, or None for a table file."""
    if not _is_study(place):
        return None
    from experiments.spec.build.design import read_design

    return read_design(place).spec.slug if Path(place).is_dir() else place


def _open(place: str) -> pd.DataFrame | Path:
    if (slug := slug_of(place)) is None:
        return Path(place)
    from annotation_site.startup import start

    start()
    from experiments.operations.results.second_tables import study_table
    from experiments.operations.study_lock_and_log import find_study

    return study_table(find_study(slug))


def _as_texts(values: Any) -> list[str]:
    listed = list(values) if pd.api.types.is_list_like(values) else [values]
    return [as_text(pd.Series([value])).fillna("")[0] for value in listed]


def _analyze_study(
    name: str,
    place: str,
    settings: dict[str, Any],
    selection: Selection,
    context: Context,
    open_table: OpenTable,
) -> Result:
    from experiments.spec.build.design import read_design
    from experiments.spec.build.list_table import study_design

    if Path(place).is_dir():
        design = read_design(place)
        place = design.spec.slug
        if not get_analysis(name).needs_judgments and not settings.get("pilot"):
            study = study_design(design.spec, design.script, design.stimuli, design.lists)
            return run_analysis(
                name, pd.DataFrame(), settings, context=replace(context, study=study), open_table=open_table
            )

    from annotation_site.startup import start

    start()
    from experiments.operations.results.analysing import analyze_study
    from experiments.operations.study_lock_and_log import find_study

    return analyze_study(
        find_study(place), name, settings, selection=selection, context=context, open_table=open_table
    )
