from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from analysis.errors import FlorpError
from florp.cli.options import encoding_option, sheet_option
from florp.cli.terminal import show_rows, tell, warn

if TYPE_CHECKING:
    from pydantic import BaseModel

    from analysis.formats.conllu.sentences import Sentence
    from experiments.materials.sampling import Corpus

MAX_BYTES = 200_000_000
S = TypeVar("S", bound="BaseModel")


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--verbs", multiple=True, help="The verbs, in their bare forms, such as think,know,want.")
@click.option("--out", "folder", type=Path, required=True, help="A new folder for the study.")
@click.option("--sentences", type=int, help="Sentences for each verb in each context. By default 20.")
@click.option("--min-words", type=int, help="The shortest sentence. By default 3.")
@click.option("--max-words", type=int, help="The longest sentence. By default 25.")
@click.option("--placeholder", help="The made-up verb. By default florp.")
@click.option("--pool", is_flag=True, help="Treat all files and contexts as one.")
@click.option("--seed", type=int, help="Another seed draws other sentences. By default 1.")
@click.option("--example", is_flag=True, help="Use Florp's example corpus of think, know, want and say.")
@encoding_option
@sheet_option
def materials(
    corpora: tuple[str, ...],
    folder: Path,
    example: bool,
    encoding: str | None,
    sheet: str | None,
    **chosen: Any,
) -> None:
    """Write a study in which people guess verbs, from a corpus.

    A CORPUS is CoNLL-U or a table of tagged sentences. With several, each is a context.
    """
    from analysis.formats.corpus import parse_corpus
    from experiments.materials.settings import MaterialsSettings
    from experiments.materials.study import EXAMPLE_CORPUS, EXAMPLE_VERBS, make_materials
    from experiments.spec.files.examples import slug_for_new
    from experiments.spec.files.folder import write_folder

    if bool(corpora) == example:
        raise click.UsageError("Name a corpus file, or else use --example.")
    if example:
        corpora, chosen["verbs"] = (str(EXAMPLE_CORPUS),), chosen["verbs"] or EXAMPLE_VERBS
    settings = _settings(MaterialsSettings, chosen)
    slug = slug_for_new(folder)
    made = make_materials(_read(corpora, parse_corpus, encoding, sheet), settings, slug)
    write_folder(folder, made.files)
    headings = ["verb", "context", "drawn", "usable", "passed over"]
    rows = [[c.verb, c.context, len(c.drawn), len(c.usable), c.passed_over.total()] for c in made.cells]
    if not made.cells[0].context:
        del headings[1]
        rows = [[verb, *counts] for verb, _, *counts in rows]
    show_rows(headings, rows)
    warn(made.warnings)
    tell(f"Wrote {made.summary}. Read {folder / 'items.csv'}, then run: florp check {folder}")


@click.command()
@click.argument(
    "corpora", metavar="CORPUS...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False)
)
@click.option("--competing", multiple=True, required=True, help="A set of verbs, as in come,go. Repeatable.")
@click.option("--out", "folder", type=Path, required=True, help="A new folder for the study.")
@click.option("--passages", type=int, help="The most passages for each verb. By default 100.")
@click.option("--before", type=int, help="Sentences before the verb's own. By default 2.")
@click.option("--after", type=int, help="Sentences after the verb's own. By default 1.")
@click.option("--min-words", type=int, help="The shortest passage. By default 8.")
@click.option("--max-words", type=int, help="The longest passage. By default 150.")
@click.option("--per-list", type=int, help="The most passages that one person gets. By default 40.")
@click.option("--overlap", is_flag=True, help="Let a passage show the word that another lacks.")
@click.option("--seed", type=int, help="Another seed draws other passages. By default 1.")
@encoding_option
@sheet_option
def passages(
    corpora: tuple[str, ...], folder: Path, encoding: str | None, sheet: str | None, **chosen: Any
) -> None:
    """Write a study in which people choose among competing verbs, from a corpus.

    A CORPUS is CoNLL-U, a table of tagged sentences, or plain text in a .txt file.
    """
    from experiments.materials.passages.running_text import read_corpus
    from experiments.materials.passages.settings import PassageSettings
    from experiments.materials.passages.study import make_passages
    from experiments.spec.files.examples import slug_for_new
    from experiments.spec.files.folder import write_folder

    settings = _settings(PassageSettings, chosen)
    slug = slug_for_new(folder)
    made = make_passages(_read(corpora, read_corpus, encoding, sheet), settings, slug)
    write_folder(folder, made.files)
    show_rows(
        ["verb", "against", "drawn", "usable", "passed over"],
        (
            [
                verb,
                ", ".join(settings.competitors[verb]),
                len(own.drawn),
                len(own.usable),
                own.passed_over.total(),
            ]
            for verb, own in made.finds.items()
        ),
    )
    warn(made.warnings)
    tell(f"Wrote {made.summary}. Read {folder / 'items.csv'}, then run: florp check {folder}")


def _settings(model: type[S], chosen: dict[str, Any]) -> S:
    from analysis.pydantic_faults import InvalidDeclaration, parse

    try:
        return parse(model, {key: value for key, value in chosen.items() if value is not None})
    except InvalidDeclaration as error:
        flags = ("".join(f"--{key}: ".replace("_", "-") for key in each.path) for each in error.faults)
        lines = (flag + each.message for flag, each in zip(flags, error.faults, strict=True))
        raise FlorpError("\n".join(lines)) from None


def _read(
    names: Iterable[str], parse: Callable[..., Iterable[Sentence]], encoding: str | None, sheet: str | None
) -> list[Corpus]:
    from experiments.materials.sampling import Corpus

    corpora = []
    for name in names:
        with Path(name).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        corpora.append(
            Corpus(name, parse(content, name, encoding=encoding, sheet=sheet, max_bytes=MAX_BYTES))
        )
    return corpora
