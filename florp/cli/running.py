"""The commands that put a study in front of people, and watch it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from florp.cli.database import start, study_named
from florp.cli.terminal import show_rows, tell, warn

if TYPE_CHECKING:
    from experiments.models.study import Study

skip_option = click.option(
    "--skip-address-check",
    is_flag=True,
    help="Open the study even if FLORP_URL does not lead to this server.",
)


@click.command()
@click.argument("folder", type=Path)
@click.option("--open", "opening", is_flag=True, help="Start admitting participants.")
@click.option("--reset-quotas", is_flag=True, help="Refill the lists that this edit changes from zero.")
@click.option("--correction", is_flag=True, help="This edit only fixes typos, so lists keep their people.")
@click.option(
    "--owner", metavar="USER", help="Make this user an owner. Only superusers see a study with no team."
)
@skip_option
def load(
    folder: Path,
    opening: bool,
    reset_quotas: bool,
    correction: bool,
    owner: str | None,
    skip_address_check: bool,
) -> None:
    """Create or update a study, and print its link."""
    from experiments.spec.build.design import read_design

    design = read_design(folder)
    start()
    from experiments.models.team import Role
    from experiments.operations.accounts.lookup_and_log import find_user
    from experiments.operations.accounts.teams import set_role
    from experiments.operations.recruiting.connecting import connect_if_unconnected
    from experiments.operations.recruiting.setting_up import cautions, instructions
    from experiments.operations.studies.publishing import load

    user = None if owner is None else find_user(owner)
    loaded = load(design, reset_quotas=reset_quotas, correction=correction)
    study = loaded.study
    if user:
        set_role(study, user, Role.OWNER)
        connect_if_unconnected(study, user)
    warn([*design.warnings, *cautions(study)])
    tell("\n".join(loaded.changes) or "The study is as it was.")
    if user:
        tell(f"{user} is an owner.")
    if opening:
        study = _with_state(study, "open", skip_address_check)
    hint = "" if study.state == "open" else f" To admit participants: florp open {study.slug}"
    state = "a draft" if study.state == "draft" else study.state
    tell(f"'{study.slug}' is {state}, at version {study.version.number}.{hint}")
    for line in instructions(study):
        tell(line)
    click.echo(study.link)


def _with_state(study: "Study", state: str, skip_address_check: bool) -> "Study":
    from experiments.models.study import State
    from experiments.operations.public_address import check_before_opening
    from experiments.operations.studies.publishing import set_state

    if state == State.OPEN and not skip_address_check:
        check_before_opening(study, f"run `florp open {study.slug} --skip-address-check`")
    return set_state(study, State(state))


def _change_state(slug: str, state: str, skip_address_check: bool = False) -> None:
    _with_state(study_named(slug), state, skip_address_check)
    tell(f"'{slug}' is {state}.")


@click.command("open")
@click.argument("slug")
@skip_option
def open_study(slug: str, skip_address_check: bool) -> None:
    """Admit participants."""
    _change_state(slug, "open", skip_address_check)


@click.command()
@click.argument("slug")
def pause(slug: str) -> None:
    """Admit nobody new for now. People under way can finish."""
    _change_state(slug, "paused")


@click.command()
@click.argument("slug")
def close(slug: str) -> None:
    """End recruiting, so that hypothesis tests run. People under way can finish."""
    _change_state(slug, "closed")


@click.command()
@click.argument("slug", required=False)
def status(slug: str | None) -> None:
    """Show the places on a study's lists, or list the studies."""
    start()
    from experiments.models.study import Study
    from experiments.operations.places.progress import ListProgress, progress_of

    if slug is None:
        columns = ["slug", "state", "version", "usable", "quota", "link"]
        studies = map(progress_of, Study.objects.order_by("slug"))
        rows = ([each.slug, each.state, each.version, each.filled, each.quota, each.link] for each in studies)
        show_rows(columns, rows)
        return
    study = study_named(slug)
    now = progress_of(study)
    click.echo(f"{now.title} ({now.state}, version {now.version}): {now.filled:,} of {now.quota:,} usable.\n")
    headings = [name.replace("_", " ") for name in ListProgress.model_fields]
    show_rows(headings, (list(each.model_dump().values()) for each in now.lists))
    if now.over_budget:
        warn([f"Over the budget: {now.over_budget:,}, who finished with work that they had done offline."])
    latest = {str(job): job for job in study.jobs.order_by("pk")}
    warn(f"The job '{name}' failed: {job.message}" for name, job in latest.items() if job.state == "failed")


@click.command()
@click.argument("slug")
@click.argument("participation", type=click.IntRange(1, 2**31 - 1))
@click.argument("verdict", type=click.Choice(["exclude", "include", "rules"]))
@click.option("--reason", default="", help="The reason, which goes in the report.")
def decide(slug: str, participation: int, verdict: str, reason: str) -> None:
    """Overrule validation for one participation, or leave it to the rules again."""
    study = study_named(slug)
    from experiments.operations.monitoring.participations import numbered
    from experiments.operations.places.displacing import effect_of_restoring
    from experiments.operations.validation.verdicts import decide, validate_if_due

    if verdict == "include" and (effect := effect_of_restoring(study, numbered(study, participation))):
        tell(effect)
    decide(study, participation, excluded=None if verdict == "rules" else verdict == "exclude", reason=reason)
    validate_if_due(study)
    excluded = study.participations.get(number=participation).excluded
    tell(f"Participation {participation} is {'excluded' if excluded else 'included'}.")


@click.command()
@click.argument("slug")
@click.argument("participation", type=click.IntRange(1, 2**31 - 1))
@click.option(
    "--confirm", metavar="PSEUDONYM", help="The person's pseudonym, in place of being asked for it."
)
@click.option("--paid", is_flag=True, help="They are owed nothing, so erase their recruiter id at once.")
def withdraw(slug: str, participation: int, confirm: str | None, paid: bool) -> None:
    """Erase a person's answers and recruiter id for good, and reopen their place."""
    study = study_named(slug)
    from analysis.prose import some
    from experiments.operations.data.withdrawing import withdraw
    from experiments.operations.monitoring.participations import numbered
    from experiments.operations.recruiting.withdrawn import awaiting_payment
    from experiments.operations.validation.verdicts import validate_if_due

    person = numbered(study, participation)
    if confirm is None and not person.withdrawn_at:
        question = f"This erases every answer of {person.participant}, for good. To go on, type that name"
        confirm = click.prompt(question, err=True)
    erased = withdraw(study, participation, confirm=confirm or "", paid=paid)
    validate_if_due(study)
    tell(f"Withdrew participation {some(erased)}." if erased else "This person was withdrawn earlier.")
    if awaiting_payment(study).filter(participation=person).exists():
        tell("Their id stays on the list to approve until they are paid. To erase it, add --paid.")
    elif paid and not erased:
        tell("Their id is erased.")
