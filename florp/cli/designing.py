"""The commands that work on a study's folder, and need no database."""

import os
from pathlib import Path

import click

from florp.cli.terminal import show_table, tell, warn, write

MOST_LISTS = 60


@click.command()
@click.argument("name")
@click.argument("folder", type=Path)
def new(name: str, folder: Path) -> None:
    """Write a working study to edit.

    NAME is a task, such as likert, or a paradigm, such as picture_choice or primed_lexical_decision.
    """
    from experiments.spec.files.examples import copy_example

    copy_example(name, folder)
    tell(f"Wrote a {name} study in {folder}. Edit it, then run: florp check {folder}")


@click.command()
@click.argument("folder", type=Path)
def check(folder: Path) -> None:
    """Describe a study's design, or name each fault."""
    from analysis.pydantic_faults import InvalidDeclaration
    from experiments.spec.build.design import read_design
    from experiments.spec.review.address_check import out_of_reach
    from experiments.spec.review.formula_checks import formula_faults
    from experiments.spec.review.outline import describe_block, describe_study

    design = read_design(folder)
    click.echo(describe_study(design))
    for each in design.blocks:
        click.echo(f"\n{describe_block(each)}")
        show_table(each.balance().to_dict("records"), MOST_LISTS, "`florp lists` prints every list.")
    in_formulas = list(formula_faults(design))
    if faults := [each for each in in_formulas if each.message.severity == "fault"]:
        raise InvalidDeclaration(faults)
    warn([*design.warnings, *map(str, in_formulas)])
    tell("\nNo faults found.")
    if reason := out_of_reach(os.environ.get("FLORP_URL", "")):
        # A lab may well run a study on its own computer, but a recruiter's people are elsewhere.
        if design.spec.recruitment.platform in ("link", "invitation"):
            tell(reason)
        else:
            warn([reason])


@click.command()
@click.argument("folder", type=Path)
def lists(folder: Path) -> None:
    """Print a study's lists as CSV, a row for each trial of each list."""
    from analysis.formats.writers import FORMATS, Column
    from experiments.spec.build.design import read_design
    from experiments.spec.build.list_table import list_table

    design = read_design(folder)
    table = list_table(design.script, design.stimuli, design.lists)
    write(FORMATS["csv"].write([Column(name, "text") for name in table.columns], [table.to_numpy().tolist()]))
    warn(design.warnings)
