"""`florp analyze`: a subcommand for each analysis, made from its declaration."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analysis.display import as_cell
from analysis.errors import FlorpError
from florp.cli.options import encoding_option, sheet_option, source_option
from florp.cli.terminal import progress_bar, show_table, tell, warn

if TYPE_CHECKING:
    from analysis.results import Result

MOST_ROWS = 25


class Analyses(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from analysis.registry import ANALYSES

        return list(ANALYSES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        return _command_for(name)


@click.group(cls=Analyses, subcommand_metavar="NAME SOURCE [OPTIONS]")
def analyze() -> None:
    """Run an analysis on a table file, or on a study given by its slug."""


def _command_for(name: str) -> click.Command:
    from analysis.figure_style import FigureStyle
    from analysis.registry import get_analysis
    from florp.cli.analysis_flags import options_for

    analysis = get_analysis(name)
    # Each key of the setting `figures` has a flag of its own.
    own = [each for each in options_for(analysis.settings) if each.name != "figures"]

    @click.command(name, help=analysis.__doc__, params=[*own, *options_for(FigureStyle)])
    @click.argument("data", metavar="SOURCE")
    @click.option(
        "--where", multiple=True, metavar="COLUMN=VALUE", help="Keep these rows; repeat it for more."
    )
    @source_option
    @click.option(
        "--settings", "file", type=Path, metavar="FILE.yaml", help="Settings, which flags override."
    )
    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
    @click.option("--out", type=Path, metavar="FOLDER", help="Save the tables, figures and paragraph here.")
    @encoding_option
    @sheet_option
    def command(as_json: bool, out: Path | None, **given: Any) -> None:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
        result = _run(name, **given)
        # Save first: printing ends the command if the pipe is closed, as by `head`.
        if out is not None:
            result.save(out)
        if as_json:
            click.echo(result.to_json())
        else:
            _show(result)
        warn(result.warnings)
        if out is not None:
            tell(f"Saved the result in {out}.")

    return command


def _run(
    name: str,
    /,
    data: str,
    where: list[str],
    sources: list[str],
    file: Path | None,
    encoding: str | None,
    sheet: str | None,
    **flags: Any,
) -> Result:
    from analysis.figure_style import FigureStyle
    from analysis.formats.yaml_file import YamlFile
    from analysis.pydantic_faults import Fault, InvalidDeclaration
    from analysis.registry import get_analysis
    from florp.analyzing import analyze
    from florp.cli.analysis_flags import flag_for, read_where, settings_from

    style = settings_from(FigureStyle, {key: flags.pop(key) for key in FigureStyle.model_fields})
    flagged = settings_from(get_analysis(name).settings, flags)
    written = YamlFile(file.read_bytes(), str(file)) if file else None
    settings = (written.data if written else {}) | flagged
    if style and isinstance(written_style := settings.get("figures") or {}, dict):
        settings["figures"] = written_style | style
    if not isinstance(written_filters := settings.pop("where", None) or {}, dict):
        raise FlorpError(
            "{file}: `where` should hold columns and values, such as {{kind: target}}.",
            code="bad_where",
            file=file,
        )
    reading = {"where": written_filters | read_where(where), "encoding": encoding, "sheet": sheet}
    try:
        with progress_bar() as progress:
            keywords: dict[str, Any] = {str(key): value for key, value in settings.items()} | reading
            keywords.update(source=sources, progress=progress)
            return analyze(name, data, **keywords)
    except InvalidDeclaration as error:
        faults = [
            Fault(each.path[1:], each.message)
            if each.path[:2] in [("figures", key) for key in style]
            else each
            for each in error.faults
        ]
        lines = [
            f"{flag_for(str(fault.path[0]))}{str(fault).removeprefix(str(fault.path[0]))}"
            if fault.path and fault.path[0] in flagged | style
            else str(written.explain(InvalidDeclaration([fault])) if written else fault)
            for fault in faults
        ]
        raise FlorpError("\n".join(lines)) from None


def _show(result: Result) -> None:
    plain, width = result.to_dict(), max(map(len, result.summary), default=0)
    for key, value in plain["summary"].items():
        click.echo(f"{key:{width}}  {as_cell(value)}")
    for name, records in plain["tables"].items():
        if records:
            click.secho(f"\n{name}", bold=True)
            show_table(records, MOST_ROWS, "--out FOLDER saves them all.")
    if result.paragraph:
        click.echo(f"\n{result.paragraph}")
