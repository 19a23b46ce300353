"""`florp code`: a study's typed answers out to a spreadsheet, and their codings back."""

from pathlib import Path

import click

from analysis.errors import FlorpError
from florp.cli.database import study_named
from florp.cli.options import encoding_option, out_option, sheet_option
from florp.cli.terminal import deliver, progress_bar, tell, warn


@click.command()
@click.argument("slug")
@click.option("--import", "file", type=Path, metavar="FILE", help="Store the codings in this table.")
@click.option("--accept", is_flag=True, help="Take the suggestion for every answer that has no coding.")
@click.option("--source", "sources", multiple=True, help="Whose answers. By default all but simulated ones.")
@out_option
@encoding_option
@sheet_option
def code(
    slug: str,
    file: Path | None,
    accept: bool,
    sources: list[str],
    out: Path | None,
    encoding: str | None,
    sheet: str | None,
) -> None:
    """Print a study's distinct typed answers with their codings and suggestions, or store codings."""
    study = study_named(slug)
    from analysis.coding.lexicon import is_english
    from analysis.coding.suggesting import NOT_ENGLISH
    from analysis.prose import counted
    from analysis.sources import read_sources
    from experiments.operations.coding.confirming import accept_suggestions
    from experiments.operations.coding.sheets import codings_csv, import_codings
    from experiments.operations.judgments.typed_answers import count_uncoded, tally_of, typed_in

    if not typed_in(study):
        raise FlorpError(
            "The study '{slug}' asks for no typed words, so there is nothing to code.",
            code="no_typed_answers",
            slug=slug,
        )
    sources = read_sources(sources)
    if file is not None:
        imported = import_codings(study, file.read_bytes(), str(file), encoding=encoding, sheet=sheet)
        warn(imported.warnings)
        tell(str(imported))
    if accept:
        with progress_bar() as progress:
            accepted = accept_suggestions(study, sources=sources, progress=progress)
        tell(f"Accepted {counted(accepted, 'suggestion')}, unread.")
    if out is not None or not (file or accept):
        with progress_bar() as progress:
            content = codings_csv(study, sources=sources, progress=progress)
        deliver([content], out)
    tally, left = tally_of(study, sources), count_uncoded(study, sources)
    if left and not all(is_english(blank.language) for blank in tally.answers_to):
        warn([NOT_ENGLISH])
    tell(f"Coded: {len(tally.counts) - left:,} of {counted(len(tally.counts), 'distinct answer')}.")
