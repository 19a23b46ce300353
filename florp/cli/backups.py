from pathlib import Path

import click

from florp.cli.database import start
from florp.cli.terminal import progress_bar, tell


@click.command()
@click.argument("file", required=False)
@click.option("--out", metavar="FILE", help="The same as FILE.")
def backup(file: str | None, out: str | None) -> None:
    """Save every study, answer and account in one file. Studies can go on meanwhile."""
    start()
    from annotation_site.backups.writing import dated_name, write_backup

    path = Path(name := file or out or "")
    if name.endswith("/"):
        path.mkdir(mode=0o700, exist_ok=True)
    path = path / dated_name() if path.is_dir() else path
    with progress_bar() as progress:
        tables = write_backup(path, progress).tables
    studies, answers = (tables[f"experiments.{name}"].rows for name in ("study", "answer"))
    tell(
        f"Studies: {studies:,}. Answers: {answers:,}. The file holds recruiters' ids too, so keep it private."
    )
    click.echo(path)


@click.command()
@click.argument("file", type=Path)
@click.option("--overwrite", is_flag=True, help="Replace a database that is in use, after backing it up.")
def restore(file: Path, overwrite: bool) -> None:
    """Bring back everything from a backup, into SQLite or PostgreSQL."""
    start()
    from annotation_site.backups.restoring import read_manifest, restore

    with progress_bar() as progress:
        kept, withdrawn = restore(file, overwrite=overwrite, progress=progress)
    tell(f"Restored the backup of {read_manifest(file).taken_at:%Y-%m-%d %H:%M} UTC.")
    if withdrawn:
        tell(f"Participations that were withdrawn since then have been erased again: {withdrawn:,}.")
    if kept:
        tell(f"What the database held before is in {kept}.")
