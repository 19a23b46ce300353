"""The command that chooses a maze's distractors."""

from pathlib import Path
from typing import Any

import click

from analysis.distractors.settings import DistractorSettings
from analysis.errors import FlorpError
from florp.cli.analysis_flags import options_for, settings_from
from florp.cli.options import encoding_option, out_option, sheet_option
from florp.cli.terminal import deliver, progress_bar, tell, warn


@click.command(params=list(options_for(DistractorSettings)))
@click.argument("source", type=Path)
@click.option("--text", metavar="COLUMN", help="A table's column of sentences. By default sentence or text.")
@click.option("--item", metavar="COLUMN", help="The column that an item's conditions share. By default item.")
@click.option("--into", metavar="COLUMN", help="The column to write. By default distractors.")
@out_option
@encoding_option
@sheet_option
def distractors(source: Path, **flags: Any) -> None:
    """Choose a maze's distractors. A study's folder gets them in its tables, and a table is printed."""
    from analysis.pydantic_faults import parse

    of_table = {key: flags.pop(key) for key in ("text", "item", "into", "out", "encoding", "sheet")}
    settings = parse(DistractorSettings, settings_from(DistractorSettings, flags))
    if not (source.is_dir() or source.name == "study.yaml"):
        _fill_table(source, settings, **of_table)
    elif given := [key for key, value in of_table.items() if value is not None]:
        raise FlorpError(
            "--{flag} is for a single table. A study's folder says such things in study.yaml.",
            code="flag_for_table",
            flag=given[0],
        )
    else:
        _fill_folder(source, settings)


def _fill_folder(source: Path, settings: DistractorSettings) -> None:
    from experiments.spec.build.distractors import fill_study
    from experiments.spec.files.folder import FolderOnDisk

    folder = FolderOnDisk(source)
    with progress_bar() as progress:
        changed, filled = fill_study(folder, settings, progress, paths=True)
    for name in changed:
        _refuse_if_edited(folder.root / name, folder.used[name])
    for name, content in changed.items():
        deliver([content], folder.root / name)
    tell(filled.in_words())


def _fill_table(
    source: Path,
    settings: DistractorSettings,
    text: str | None,
    item: str | None,
    into: str | None,
    out: Path | None,
    encoding: str | None,
    sheet: str | None,
) -> None:
    from analysis.distractors.tables import TEXT_COLUMNS, SentenceTable, fill_distractors
    from analysis.formats.added_columns import with_columns
    from analysis.formats.tables import read_table
    from analysis.formats.writers import FORMATS, Column

    into = into or "distractors"
    expected = [*([text] if text else TEXT_COLUMNS), item or "item", into, f"weak_{into}"]
    rows = read_table(source, expected=expected, encoding=encoding, sheet=sheet)
    warn(rows.attrs["warnings"])
    content, ending = source.read_bytes(), out.suffix.lower().removeprefix(".") if out else "csv"
    keeps_form = out is not None and out.suffix == source.suffix and ending not in ("jsonl", "parquet")
    if keeps_form:
        # Try the writing first, so that a file which cannot take columns is refused at once.
        with_columns(content, str(source), rows, rows[[]], encoding, sheet)
    with progress_bar() as progress:
        table = SentenceTable(str(source), rows, text, item, into)
        filled = fill_distractors([table], settings, progress, paths=True)
    if out and out.exists() and out.samefile(source):
        _refuse_if_edited(source, content)
    if keeps_form:
        deliver([with_columns(content, str(source), rows, filled.columns[0], encoding, sheet)], out)
    else:
        rows[[table.into, table.weak]] = filled.columns[0]
        columns = [Column(name, "text") for name in rows.columns]
        deliver(FORMATS.get(ending, FORMATS["csv"]).write(columns, [rows.to_numpy().tolist()]), out)
    tell(filled.in_words())


def _refuse_if_edited(path: Path, content: bytes) -> None:
    if path.read_bytes() != content:
        raise FlorpError(
            "{file} was edited meanwhile, so nothing was written. Run the command again.",
            code="edited_meanwhile",
            file=path,
        )
