"""Options that several commands share."""

from collections.abc import Sequence

import click

from analysis.errors import FlorpError, suggestion
from analysis.sources import SOURCES


def _read_sources(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for text in given for name in text.split(",")]
    for name in names:
        if name not in (*SOURCES, "all"):
            raise FlorpError(f"--source: there is no source '{name}'. {suggestion(name, [*SOURCES, 'all'])}")
    return list(SOURCES) if "all" in names else names


source_option = click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="|".join([*SOURCES, "all"]),
    callback=_read_sources,
    help="Whose judgments; repeat it for several. By default human and imported.",
)
encoding_option = click.option("--encoding", help="The file's, if it is not UTF-8, UTF-16 or Windows-1252.")
sheet_option = click.option("--sheet", help="The sheet to read, in a workbook with several.")
