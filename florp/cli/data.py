"""The commands that bring judgments in: simulated ones, and those from elsewhere."""

from pathlib import Path

import click

from florp.cli.database import study_named
from florp.cli.options import encoding_option, exact_option, sheet_option
from florp.cli.terminal import progress_bar, tell, warn, write


@click.command()
@click.argument("slug")
@click.option("--participants", required=True, type=click.IntRange(1, 100_000), help="How many to add.")
@click.option("--seed", default=1, type=click.IntRange(0), show_default=True, help="Seed for their answers.")
def simulate(slug: str, participants: int, seed: int) -> None:
    """Answer a study with simulated participants, who hold no places."""
    study = study_named(slug)
    from experiments.operations.data.simulating import simulate

    with progress_bar() as progress:
        simulate(study, participants, seed=seed, progress=progress)
    tell(f"Simulated {participants:,} participants. To see them: florp export {slug} --source simulated")


@click.command()
@click.argument("file", type=Path)
@encoding_option
@exact_option
def convert(file: Path, encoding: str | None, exact: bool) -> None:
    """Print an Ibex or PCIbex results file as a tidy CSV."""
    from analysis.formats.ibex.results import parse_ibex
    from analysis.formats.tables import unpack
    from analysis.formats.writers import FORMATS, Column

    table, warnings = parse_ibex(unpack(file.read_bytes(), str(file)), str(file), encoding=encoding)
    # Any column but the stimulus's own may hold what a participant typed.
    columns = [
        Column(name, "text", typed=name not in ("sentence", "word", "prompt")) for name in table.columns
    ]
    write(FORMATS["csv"].write(columns, [table.to_numpy().tolist()], exact))
    warn(warnings)


@click.command("import")
@click.argument("slug")
@click.argument("file", type=Path)
@click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Import only these rows.")
@click.option(
    "--column", "columns", multiple=True, metavar="NAME=YOURS", help="Map a column: participant=subject."
)
@click.option("--skip-unmatched", is_flag=True, help="Leave out rows that fit no stimulus, and go on.")
@click.option("--keep-names", is_flag=True, help="Show people under the file's names, and not pseudonyms.")
@encoding_option
@sheet_option
def import_judgments(
    slug: str,
    file: Path,
    where: list[str],
    columns: list[str],
    skip_unmatched: bool,
    keep_names: bool,
    encoding: str | None,
    sheet: str | None,
) -> None:
    """Store outside judgments in a study, from a table or an Ibex file."""
    study = study_named(slug)
    from analysis.prose import counted
    from experiments.operations.data.importing import ImportOptions, import_file
    from florp.cli.analysis_flags import pair, read_where

    names = dict(pair(text, "--column") for text in columns)
    report = import_file(
        study, file, ImportOptions(read_where(where), names, skip_unmatched, encoding, sheet, keep_names)
    )
    warn(report.warnings)
    people = counted(report.participations, "participation")
    tell(f"Imported {counted(report.judgments, 'judgment')} from {people}.")
    if report.participations and not keep_names:
        tell(f"People go by pseudonyms. For the key: florp recruits {slug}")
