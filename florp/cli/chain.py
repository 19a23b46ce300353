"""`florp next`: the next study, from the answers to the last."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from florp.cli.database import study_named
from florp.cli.options import source_option
from florp.cli.terminal import tell, warn

if TYPE_CHECKING:
    from experiments.chain.earlier import Earlier
    from experiments.chain.writing import NextStudy

verb_option = click.option("--verb", metavar="COLUMN", help="The column of true verbs. By default verb.")


@click.group("next")
def next_study() -> None:
    """Write the next study from the answers to the last."""


@next_study.command()
@click.argument("norming")
@click.argument("folder", type=Path)
@source_option
@verb_option
def similarity(norming: str, folder: Path, sources: list[str], verb: str | None) -> None:
    """Ratings of each true verb against the verbs offered for it. NORMING is a study or a table."""
    from experiments.chain.similarity import similarity_study
    from experiments.spec.files.examples import slug_for_new

    slug = slug_for_new(folder)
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
    from experiments.spec.files.examples import slug_for_new

    slug = slug_for_new(folder)
    rated, compared = (_earlier(place) if place else None for place in (similarity, known))
    _write(spatial_study(_earlier(norming, sources), rated, compared, slug, verb=verb), folder)


@next_study.command()
@click.argument("slug")
@click.argument("folder", type=Path)
@click.option("--count", type=click.IntRange(1), help="The most items to keep. By default 300.")
@click.option("--pool", type=click.IntRange(1), help="Worst errors to take from each model. By default 1000.")
@click.option("--per-list", type=click.IntRange(1), help="The most items for one person. By default 40.")
@click.option("--models", multiple=True, help="Models by partial name, such as gpt2,roberta. By default all.")
@click.option("--block", help="The block, in a study with several.")
def hardest(slug: str, folder: Path, models: tuple[str, ...], **chosen: Any) -> None:
    """The same study with only the items that most language models miss."""
    from experiments.chain.hardest import HardestSettings, hardest_study
    from experiments.spec.files.examples import slug_for_new
    from florp.analyzing import slug_of

    if slug_of(slug) is None:
        raise click.UsageError(f"{slug} is a file. Name the study that the models took, by its slug.")
    new = slug_for_new(folder)
    names = tuple(name.strip() for text in models for name in text.split(",") if name.strip())
    settings = HardestSettings(models=names, **{key: value for key, value in chosen.items() if value})
    _write(hardest_study(_earlier(slug), new, settings), folder)


def _earlier(place: str, sources: Collection[str] = ()) -> Earlier:
    from analysis.rows.rows_to_analyse import Selection
    from experiments.chain.earlier import Earlier
    from florp.analyzing import slug_of

    if (slug := slug_of(place)) is None:
        return Earlier(Path(place), selection=Selection(sources=sources))
    study = study_named(slug)
    from experiments.operations.studies.next_study import as_earlier

    return as_earlier(study, sources)


def _write(made: NextStudy, folder: Path) -> None:
    from experiments.spec.files.folder import write_folder

    write_folder(folder, made.design.files, made.design.media)
    warn(made.warnings)
    tell(f"Wrote {folder}: {made.summary} Look it over, then run: florp load {folder}")
