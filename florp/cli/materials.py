"""Making a study's materials from a corpus."""

from pathlib import Path
from typing import Any

import click

from analysis.errors import FlorpError
from florp.cli.options import encoding_option, sheet_option
from florp.cli.terminal import show_rows, tell, warn

MAX_BYTES = 200_000_000


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--verbs", multiple=True, help="Their bare forms, such as think,know,want.")
@click.option("--out", "folder", type=Path, required=True, help="A new folder for the study.")
@click.option("--sentences", type=int, help="For each verb in each context. By default 20.")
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
    from analysis.faults import InvalidDeclaration, parse
    from analysis.formats.corpus import parse_corpus
    from experiments.materials.sampling import Corpus
    from experiments.materials.settings import MaterialsSettings
    from experiments.materials.study import EXAMPLE_CORPUS, EXAMPLE_VERBS, make_materials
    from experiments.spec.examples import require_new_folder, slug_for

    if bool(corpora) == example:
        raise click.UsageError("Name a corpus file, or else use --example.")
    if example:
        corpora, chosen["verbs"] = (str(EXAMPLE_CORPUS),), chosen["verbs"] or EXAMPLE_VERBS
    try:
        settings = parse(
            MaterialsSettings, {key: value for key, value in chosen.items() if value is not None}
        )
    except InvalidDeclaration as error:
        flags = ("".join(f"--{key}: ".replace("_", "-") for key in each.path) for each in error.faults)
        lines = (flag + each.message for flag, each in zip(flags, error.faults, strict=True))
        raise FlorpError("\n".join(lines)) from None
    require_new_folder(folder)
    read = []
    for name in corpora:
        with Path(name).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        read.append(
            Corpus(name, parse_corpus(content, name, encoding=encoding, sheet=sheet, max_bytes=MAX_BYTES))
        )
    made = make_materials(read, settings, slug_for(folder))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in made.files.items():
        (folder / name).write_bytes(content)
    has_contexts = bool(made.cells[0].context)
    show_rows(
        ["verb", *["context"] * has_contexts, "drawn", "usable", "passed over"],
        (
            [
                cell.verb,
                *[cell.context] * has_contexts,
                len(cell.drawn),
                len(cell.usable),
                cell.passed_over.total(),
            ]
            for cell in made.cells
        ),
    )
    warn(made.warnings)
    tell(f"Wrote {made.summary}. Read {folder / 'items.csv'}, then run: florp check {folder}")
