"""The commands that join our data to a recruiter's."""

from collections import Counter
from pathlib import Path

import click

from analysis.errors import FlorpError
from analysis.prose import counted
from florp.cli.database import study_named
from florp.cli.options import encoding_option, sheet_option
from florp.cli.terminal import tell, warn, write


@click.command()
@click.argument("slug")
@click.option("--reward", required=True, metavar="AMOUNT", help="For one participant, such as 1.50.")
@click.option("--minutes", type=click.IntRange(1, 1440), help="By default an estimate from the design.")
@click.option("--description", help="What people read before they join.")
@click.option("--screen-out-reward", metavar="AMOUNT", help="For people screened out, if Prolific offers it.")
@click.option("--project", default="", metavar="ID", help="By default the account's first project.")
def prolific(
    slug: str,
    reward: str,
    minutes: int | None,
    description: str | None,
    screen_out_reward: str | None,
    project: str,
) -> None:
    """Make the study's draft on Prolific, and print its page there. You publish it on Prolific."""
    study = study_named(slug)
    from experiments.operations.recruiting import drafting
    from experiments.operations.recruiting.pay_lists import as_amount, read_amount

    offer = drafting.Offer(
        read_amount(reward),
        minutes or drafting.estimated_minutes(study),
        description or drafting.DESCRIPTION,
        None if screen_out_reward is None else read_amount(screen_out_reward),
        project,
    )
    project_id, is_new = drafting.make_draft(study, offer)
    if is_new:
        places = counted(drafting.places_to_offer(study), "place")
        tell(
            f"Made the draft: {places}, at {as_amount(offer.reward)} for {counted(offer.minutes, 'minute')}."
        )
    else:
        tell("Prolific has this study already, so it is unchanged.")
    if study.state != "open":
        tell(f"Before you publish it there, run: florp open {slug}")
    click.echo(drafting.page_on_prolific(project_id))


@click.command()
@click.argument("slug")
def recruits(slug: str) -> None:
    """Print each participant's recruiter id and outcome as CSV, and imported people's names."""
    study = study_named(slug)
    from experiments.operations.recruiting.roster import RosterRow, ids_csv, roster

    write(ids_csv(RosterRow._fields, roster(study)))


@click.command()
@click.argument("slug")
@click.argument("file", type=Path, required=False)
@click.option("--apply", is_flag=True, help="Also give back the places of returns, rejections and time-outs.")
@encoding_option
@sheet_option
def reconcile(slug: str, file: Path | None, apply: bool, encoding: str | None, sheet: str | None) -> None:
    """Print Prolific's submissions beside our data as CSV.

    They come from FILE, the demographic data that Prolific offers for download, or else from its API.
    """
    study = study_named(slug)
    from experiments.operations.recruiting.polling import fetch_submissions
    from experiments.operations.recruiting.reconciling import (
        FINDINGS,
        Reconciled,
        apply_and_compare,
        compare,
        read_submissions,
    )
    from experiments.operations.recruiting.roster import ids_csv
    from experiments.operations.recruiting.submission_statuses import FREED, apply_statuses, prolific_recruits
    from experiments.operations.recruiting.tokens import token_of

    if study.spec.recruitment.platform != "prolific" and not prolific_recruits(study):
        raise FlorpError(
            "'{slug}' does not recruit on Prolific. For who took part: florp recruits {slug}",
            code="not_on_prolific",
            slug=slug,
        )
    if file:
        submissions = read_submissions(file, encoding=encoding, sheet=sheet)
    elif token_of(study):
        submissions, warnings = fetch_submissions(study)
        warn(warnings)
    else:
        raise FlorpError(
            "Store a token on your account page or in FLORP_PROLIFIC_TOKEN, or download the study's "
            "demographic data from Prolific and name it: florp reconcile {slug} FILE",
            code="no_token",
            slug=slug,
        )
    if apply:
        tell(f"Recorded the new status of {apply_statuses(study, submissions):,} submissions.")
    rows = apply_and_compare(study, submissions, "") if apply else compare(study, submissions)
    write(ids_csv(Reconciled._fields, rows))
    for finding, number in Counter(row.finding for row in rows).items():
        tell(f"{number:>6,} {finding}: {FINDINGS[finding]}")
    if any(row.recruiter_status in FREED and row.status == "completed" for row in rows):
        warn(
            ["Some who returned or were rejected still fill a place. To give those places back, add --apply."]
        )
