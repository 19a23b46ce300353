from pathlib import Path

import click

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import some
from florp.cli.database import start
from florp.cli.terminal import progress_bar, tell, warn


@click.command()
@click.argument("file", required=False)
@click.option("--out", metavar="FILE", help="The same as FILE.")
@click.option(
    "--keep-days",
    type=click.IntRange(1, 36500),
    help="For a folder: check that the new backup restores, then delete backups older than this.",
)
def backup(file: str | None, out: str | None, keep_days: int | None) -> None:
    """Save every study, answer, account and media file in one file. Studies can go on meanwhile."""
    start()
    from annotation_site.backups.rotating import rotate
    from annotation_site.backups.writing import dated_name, write_backup
    from experiments.operations.monitoring.last_backup import record_backup

    path = Path(name := file or out or "")
    if name.endswith("/"):
        path.mkdir(mode=0o700, exist_ok=True)
    if keep_days and not path.is_dir():
        raise click.UsageError("--keep-days needs a folder, as in: florp backup backups/ --keep-days 14")
    path = path / dated_name() if path.is_dir() else path
    with progress_bar() as progress:
        manifest = rotate(path, keep_days, progress, tell) if keep_days else write_backup(path, progress)
    record_backup(path, is_checked=bool(keep_days), lost_media=len(manifest.lost_media))
    studies, answers = (manifest.tables[f"experiments.{name}"].rows for name in ("study", "answer"))
    tell(
        f"Studies: {studies:,}. Answers: {answers:,}. The file holds recruiters' ids too, so keep it private."
    )
    click.echo(path)
    if manifest.lost_media:
        raise FlorpError(_lacks(manifest.lost_media))


def _lacks(names: list[str]) -> Message:
    return Message(
        "The backup lacks {files}, which the disk had lost or damaged. Add them to their studies again.",
        code="media_lost",
        files=some(names),
    )


@click.command()
@click.argument("file", type=Path)
@click.option("--overwrite", is_flag=True, help="Replace a database that is in use, after backing it up.")
def restore(file: Path, overwrite: bool) -> None:
    """Bring back everything from a backup, into SQLite or PostgreSQL."""
    start()
    from annotation_site.backups.restoring import read_manifest, restore
    from experiments.operations.recruiting.connecting import stored_tokens

    with progress_bar() as progress:
        kept, withdrawn = restore(file, overwrite=overwrite, progress=progress)
    manifest = read_manifest(file)
    tell(f"Restored the backup of {manifest.taken_at:%Y-%m-%d %H:%M} UTC.")
    if manifest.lost_media:
        warn([_lacks(manifest.lost_media)])
    if unread := [name for name, token in stored_tokens().items() if not token]:
        warn([f"Prolific tokens do not move between servers. These must be stored again: {some(unread)}."])
    if withdrawn:
        tell(f"Participations that were withdrawn since then have been erased again: {withdrawn:,}.")
    if kept:
        tell(f"What the database held before is in {kept}.")
