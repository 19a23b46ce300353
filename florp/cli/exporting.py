"""The commands that write out a study's judgments, and documents about them."""

import math
import sys
from pathlib import Path

import click

from analysis.errors import FlorpError
from florp.cli.database import study_named
from florp.cli.options import exact_option, out_option, source_option
from florp.cli.terminal import deliver, progress_bar, tell, warn

FORMAT_NAMES = ("csv", "jsonl", "xlsx", "parquet")
CORPUS_FORMATS = ("conllulex", "conllu")
TABLES = ("judgments", "revisions", "adjudicated", "decisions", "calls")


@click.command()
@click.argument("slug")
@click.option(
    "--format",
    type=click.Choice([*FORMAT_NAMES, *CORPUS_FORMATS, "psych-ds"]),
    help="By default the ending of --out, or csv.",
)
@click.option(
    "--table",
    type=click.Choice(TABLES),
    default="judgments",
    help="The table to export. revisions adds annotators' earlier answers, adjudicated has the current "
    "decisions, decisions has their history, and calls has language models' prompts and replies.",
)
@click.option("--annotator", help="In a corpus, this annotator's labels instead of the adjudicated ones.")
@click.option("--block", help="The corpus to write, in a study with several.")
@source_option
@click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Keep these rows; repeat it for more.")
@click.option(
    "--add-column",
    "add",
    multiple=True,
    metavar="NAME",
    help="Put a questionnaire's answer, response_z or rt_ms_z on each row; repeat it for more.",
)
@click.option("--typed-text", is_flag=True, help="In psych-ds, keep what people typed.")
@out_option
@exact_option
def export(
    slug: str,
    format: str | None,
    table: str,
    annotator: str | None,
    block: str | None,
    sources: list[str],
    where: list[str],
    add: list[str],
    typed_text: bool,
    out: Path | None,
    exact: bool,
) -> None:
    """Print a study's judgments table, or the corpus that it annotates."""
    ending = out.suffix.lower().removeprefix(".") if out else ""
    format = format or (ending if ending in FORMAT_NAMES + CORPUS_FORMATS else "csv")
    if format in CORPUS_FORMATS and table not in ("judgments", "adjudicated"):
        raise click.UsageError(f"--table {table} is no corpus. Choose a format such as csv.")
    if format not in CORPUS_FORMATS and (annotator or block):
        raise click.UsageError("--annotator and --block are for a corpus. For a table, use --where.")
    if where and (format in CORPUS_FORMATS or table in ("adjudicated", "decisions", "calls")):
        raise click.UsageError("--where is for the judgments, with or without their revisions.")
    if add and (format not in FORMAT_NAMES or table not in ("judgments", "revisions")):
        raise click.UsageError("--add-column is for a table of the judgments.")
    if format == "psych-ds":
        if where or table != "judgments" or exact or out is None:
            raise click.UsageError("psych-ds takes --out FOLDER or --out FILE.zip, and perhaps --source.")
        _export_data_set(slug, sources, out, typed_text)
        return
    if typed_text:
        raise click.UsageError("--typed-text is for --format psych-ds. Other exports always have it.")
    if out is None and format in ("xlsx", "parquet") and sys.stdout.isatty():
        raise FlorpError(
            "{format} is no text, so add --out {slug}.{format}.", code="needs_out", format=format, slug=slug
        )
    study = study_named(slug)
    from experiments.operations.data.exporting import take_export
    from florp.cli.analysis_flags import read_where

    if format in CORPUS_FORMATS:
        from experiments.operations.annotation.exports import export_corpus

        corpus = export_corpus(
            study, format, annotator=annotator or "", block=block or "", sources=tuple(sources)
        )
        deliver([corpus.content], out)
        warn(corpus.warnings)
        if corpus.unanimous:
            tell(f"To take the unanimous ones: florp adjudicate {slug} --accept")
        return
    if table == "calls":
        from experiments.operations.model_respondents.listing import export_calls

        deliver(export_calls(study, format, exact=exact), out)
        return
    if table in ("adjudicated", "decisions"):
        from experiments.operations.annotation.exports import export_decisions

        deliver(export_decisions(study, table, format, sources=tuple(sources), exact=exact), out)
        return
    filters, revisions = read_where(where), table == "revisions"
    deliver(
        take_export(study, format, filters, sources=sources, exact=exact, revisions=revisions, add=add), out
    )
    is_chosen = sources or "source" in filters
    if not is_chosen and set(study.participations.values_list("source", flat=True)) == {"simulated"}:
        warn(["This study has only simulated participants. To export them, add --source simulated."])


def _export_data_set(slug: str, sources: list[str], out: Path, typed_text: bool) -> None:
    study = study_named(slug)
    from experiments.operations.data.psych_ds import psych_ds_files, zipped
    from experiments.spec.files.examples import require_new_folder

    files = psych_ds_files(study, sources, typed_text=typed_text)
    if out.suffix.lower() == ".zip":
        deliver(zipped(files, slug), out)
    else:
        require_new_folder(out)
        for name, pieces in files:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            with (out / name).open("wb") as file:
                file.writelines(pieces)
        tell(f"Wrote {out}.")
    if typed_text:
        tell("Read the typed answers before you publish it.")
    else:
        tell("Whatever people typed is left out. To keep it, add --typed-text.")


@click.command()
@click.argument("slug")
@click.option(
    "--format",
    type=click.Choice(["html", "docx", "latex"]),
    help="docx is for Word, and latex has only the tables. By default the ending of --out, or html.",
)
@out_option
def report(slug: str, format: str | None, out: Path | None) -> None:
    """Write a study's report as one file, first working out any result that is out of date."""
    format = format or {".docx": "docx", ".tex": "latex"}.get(out.suffix.lower() if out else "", "html")
    if out is None and format == "docx" and sys.stdout.isatty():
        raise FlorpError("docx is no text, so add --out {slug}.docx.", code="needs_out", slug=slug)
    study = study_named(slug)
    from experiments.operations.reporting.report import write_report

    with progress_bar() as progress:
        written = write_report(study, format=format, seconds=math.inf, progress=progress)
    deliver([written.content], out)
    warn(written.cautions)


@click.command()
@click.argument("slug")
@out_option
def preregister(slug: str, out: Path | None) -> None:
    """Record a study's design, sample size, exclusion rules and planned models, and write them as HTML."""
    study = study_named(slug)
    from experiments.operations.reporting.preregistering import preregister

    registered = preregister(study)
    deliver([registered.document.encode()], out)
    if registered.begun:
        warn(["This study has data already, and the document says so."])
