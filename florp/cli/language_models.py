"""The command that has language models take a study."""

from pathlib import Path
from typing import Any

import click

from experiments.operations.model_respondents.request import AskSettings, RequestedRuns, read_condition
from florp.cli.analysis_flags import options_for, read_where, settings_from
from florp.cli.database import study_named
from florp.cli.terminal import progress_bar, tell, warn


@click.command()
@click.argument("slug")
@click.option(
    "--model",
    "models",
    multiple=True,
    required=True,
    metavar="NAME",
    help="A Hugging Face name, a folder, ENDPOINT:MODEL, trigram or lstm; repeat it for several.",
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    metavar="'SETTING=A,B …'",
    help="Settings to vary, including the task's own. Values are crossed; repeat it for more.",
)
@click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Ask only about these stimuli.")
@click.option("--sample", type=click.IntRange(1), help="Ask about this many stimuli, always the same ones.")
@click.option("--train", type=Path, metavar="FILE", help="The text that trigram and lstm are trained on.")
@click.option("--dry-run", is_flag=True, help="Count the calls and print the first prompt, but ask nothing.")
def ask(
    slug: str,
    models: list[str],
    conditions: list[str],
    where: list[str],
    sample: int | None,
    train: Path | None,
    dry_run: bool,
    **flags: Any,
) -> None:
    """Have language models take a study. Run it again to go on where it stopped."""
    from analysis.formats.text import decode
    from analysis.pydantic_faults import parse

    given = {
        "models": list(models),
        "settings": settings_from(AskSettings, flags),
        "conditions": list(map(read_condition, conditions)),
        "where": read_where(where),
        "sample": sample,
    }
    asked, training = parse(RequestedRuns, given), decode(train.read_bytes(), str(train)) if train else ""
    study = study_named(slug)
    from experiments.operations.model_respondents.grid import Grid
    from experiments.operations.study_lock_and_log import log_change

    grid = Grid(study, asked, training=training, paths=True)
    if not dry_run:
        grid.find_models()
    estimate = grid.estimate()
    warn(estimate.warnings)
    tell(estimate.in_words())
    if dry_run:
        if messages := [message for each in grid.first_prompts() for message in each.messages]:
            click.echo("\n\n".join(f"[{role}]\n{text}" for role, text in messages))
        return
    log_change(study, estimate.for_the_log())
    with progress_bar() as progress:
        for each in grid.run(progress):
            tell(f"{each.label}: {each.words}.")
            warn(each.warnings)
    tell(f"To see the answers: florp export {slug} --source model")


ask.params += options_for(AskSettings)
