"""The commands that join our data to a recruiter's."""

from collections import Counter
from pathlib import Path

import click

from analysis.errors import FlorpError
from florp.cli.database import study_named
from florp.cli.options import encoding_option, sheet_option
from florp.cli.terminal import tell, warn, write


@click.command()
@click.argument("slug")
def recruits(slug: str) -> None:
    """Print each participant's recruiter id and outcome as CSV, and imported people's names."""
    study = study_named(slug)
    from experiments.operations.recruiting.roster import RosterRow, as_csv, roster

    write(as_csv(RosterRow._fields, roster(study)))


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
    from django.conf import settings

    from experiments.operations.recruiting.polling import fetch_submissions
    from experiments.operations.recruiting.reconciling import (
        FINDINGS,
        Reconciled,
        apply_and_compare,
        compare,
        read_submissions,
    )
    from experiments.operations.recruiting.returns import FREED, apply_statuses, prolific_recruits
    from experiments.operations.recruiting.roster import as_csv

    if study.spec.recruitment.platform != "prolific" and not prolific_recruits(study):
        raise FlorpError(
            "'{slug}' does not recruit on Prolific. For who took part: florp recruits {slug}",
            code="not_on_prolific",
            slug=slug,
        )
    if file:
        submissions = read_submissions(file, encoding=encoding, sheet=sheet)
    elif settings.FLORP_PROLIFIC_TOKEN:
        submissions, warnings = fetch_submissions(study)
        warn(warnings)
    else:
        raise FlorpError(
            "Put an API token in FLORP_PROLIFIC_TOKEN, or download the study's demographic data from "
            "Prolific and name it: florp reconcile {slug} FILE",
            code="no_token",
            slug=slug,
        )
    if apply:
        tell(f"Recorded the new status of {apply_statuses(study, submissions):,} submissions.")
    rows = apply_and_compare(study, submissions, "") if apply else compare(study, submissions)
    write(as_csv(Reconciled._fields, rows))
    for finding, number in Counter(row.finding for row in rows).items():
        tell(f"{number:>6,} {finding}: {FINDINGS[finding]}")
    if any(row.recruiter_status in FREED and row.status == "completed" for row in rows):
        warn(
            ["Some who returned or were rejected still fill a place. To give those places back, add --apply."]
        )
