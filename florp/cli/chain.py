"""`florp next`: the next study of a Human Simulation chain, from the answers to the last."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import click

from florp.cli.database import study_named
from florp.cli.options import source_option
from florp.cli.terminal import tell, warn

if TYPE_CHECKING:
    from experiments.chain.earlier import Earlier
    from experiments.chain.writing import NextStudy

verb_option = click.option("--verb", metavar="COLUMN", help="The column of true verbs, if it is not verb.")


@click.group("next")
def next_study() -> None:
    """Write the next Human Simulation study from the last."""


@next_study.command()
@click.argument("norming")
@click.argument("folder", type=Path)
@source_option
@verb_option
def similarity(norming: str, folder: Path, sources: list[str], verb: str | None) -> None:
    """Ratings of each true verb against the verbs offered for it. NORMING is a study or a table."""
    from experiments.chain.similarity import similarity_study

    slug = _slug_of_new(folder)
    _write(similarity_study(_earlier(norming, sources), slug, verb=verb), folder)


@next_study.command()
@click.argument("norming")
@click.argument("folder", type=Path)
@click.option("--similarity", metavar="SOURCE", help="The similarity study, or a table of its ratings.")
@click.option("--known", metavar="SOURCE", help="Other ratings, from which to choose the known verbs.")
@source_option
@verb_option
def spatial(
    norming: str,
    folder: Path,
    similarity: str | None,
    known: str | None,
    sources: list[str],
    verb: str | None,
) -> None:
    """Training on a nonce verb, then ratings of it against known verbs. NORMING is a study or a table."""
    from experiments.chain.spatial import spatial_study

    slug = _slug_of_new(folder)
    rated, compared = (_earlier(place) if place else None for place in (similarity, known))
    _write(spatial_study(_earlier(norming, sources), rated, compared, slug, verb=verb), folder)


def _slug_of_new(folder: Path) -> str:
    from experiments.spec.examples import require_new_folder, slug_for

    require_new_folder(folder)
    return slug_for(folder)


def _earlier(place: str, sources: Collection[str] = ()) -> Earlier:
    from analysis.runner import Selection
    from experiments.chain.earlier import Earlier
    from florp.analyzing import slug_of

    if (slug := slug_of(place)) is None:
        return Earlier(Path(place), selection=Selection(sources=sources))
    study = study_named(slug)
    from experiments.operations.next_study import as_earlier

    return as_earlier(study, sources)


def _write(made: NextStudy, folder: Path) -> None:
    from experiments.spec.folder import write_folder

    write_folder(folder, made.design.files)
    warn(made.warnings)
    tell(f"Wrote {folder}: {made.summary} Look it over, then run: florp load {folder}")
