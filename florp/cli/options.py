from pathlib import Path

import click

from analysis.sources import SOURCES, read_sources

source_option = click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="|".join([*SOURCES, "all"]),
    callback=lambda context, option, given: read_sources(given),
    help="Whose judgments; repeat it for several. By default human and imported.",
)
encoding_option = click.option("--encoding", help="The file's text encoding, such as cp1252, if misdetected.")
sheet_option = click.option("--sheet", help="The sheet to read, in a workbook with several.")
out_option = click.option(
    "--out", type=Path, metavar="FILE", help="Write here instead of to standard output."
)
exact_option = click.option(
    "--exact", is_flag=True, help="In CSV, leave text that looks like a formula as typed."
)
