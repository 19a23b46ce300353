import click

from florp.cli.database import study_named
from florp.cli.terminal import show_rows, tell, warn


@click.command()
@click.argument("slug")
@click.argument("name", required=False)
@click.option("--list", "list_number", type=int, help="The list to give them. By default the emptiest.")
@click.option("--revoke", "revoking", is_flag=True, help="End their link. Their answers stay.")
def invite(slug: str, name: str | None, list_number: int | None, revoking: bool) -> None:
    """Print an annotator's own link, or with no name show how far each one is."""
    if name is None and (revoking or list_number is not None):
        raise click.UsageError("Name the annotator too.")
    study = study_named(slug)
    from experiments.operations import annotators

    if name is None:
        rows = annotators.annotator_rows(study, with_links=False)
        cells = [(row.name, row.status, row.list or "", row.answered, row.total or "") for row in rows]
        if cells:
            show_rows(["name", "status", "list", "answered", "of"], cells)
        else:
            tell(f"Nobody is invited yet. To invite someone: florp invite {slug} NAME")
    elif revoking:
        annotators.revoke(study, name)
        tell(f"The link of {name} no longer works. Inviting them again gives a new one to the same work.")
    else:
        click.echo(annotators.invite(study, name, list_number=list_number).link)
        if study.state != "open":
            warn([f"Nobody can begin until: florp open {slug}"])


@click.command()
@click.argument("slug")
@click.option("--accept", is_flag=True, help="Accept every case on which the annotators are unanimous.")
@click.option("--accept-single", is_flag=True, help="Accept those, and the ones with only one annotator.")
def adjudicate(slug: str, accept: bool, accept_single: bool) -> None:
    """Count an annotation study's cases, and accept in bulk those that nobody disputes."""
    study = study_named(slug)
    from analysis.prose import counted
    from experiments.operations.annotation.adjudicating import accept_agreed
    from experiments.operations.annotation.cases import tally
    from experiments.operations.annotation.labels import Labels

    if accept or accept_single:
        tell(f"Accepted {counted(accept_agreed(study, single=accept_single), 'case')}.")
    counts = tally(labels := Labels(study))
    show_rows(["state", "cases"], list(counts.items()))
    if labels.are_simulated:
        warn(["These cases come from simulated annotators."])
    if counts["disputed"]:
        tell("Decide the disputed ones in the admin, under Annotation.")
