"""Choosing a maze's distractors for a draft, as a job, and correcting them by hand."""

from typing import Any

from analysis.base import Context
from analysis.distractors.settings import DistractorSettings
from analysis.errors import FlorpError
from analysis.formats.added_columns import with_columns
from analysis.formats.tables import parse_table
from experiments.lists.table_file import TableFile
from experiments.models.draft import Draft
from experiments.models.job import Job, JobState
from experiments.operations.jobs.queueing import cancel, enqueue
from experiments.operations.refusals import Refusal
from experiments.operations.studies import drafts
from experiments.spec.files.folder import FolderInMemory, normal_name

KIND = "distractors"
UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


def latest_job(draft: Draft) -> Job | None:
    return draft.jobs.filter(kind=KIND).order_by("-pk").first()


def request_distractors(draft: Draft, settings: DistractorSettings, by: str) -> None:
    with drafts.locked_at_revision(draft, None) as draft:
        if draft.jobs.filter(kind=KIND, state__in=UNFINISHED).exists():
            raise Refusal("busy", "Distractors are being chosen already.")
        enqueue(draft, KIND, arguments={"settings": settings.model_dump(mode="json"), "by": by})


def stop_choosing(draft: Draft) -> None:
    if job := latest_job(draft):
        cancel(job)


def distractors_job(job: Job, context: Context) -> str:
    from experiments.spec.build.distractors import fill_study

    assert job.draft is not None
    settings, files = DistractorSettings.model_validate(job.arguments["settings"]), drafts.files_in(job.draft)
    changed, filled = fill_study(FolderInMemory(files), settings, context.progress)
    with drafts.locked_at_revision(job.draft, None) as draft:
        # A job hears only every few seconds that it was cancelled.
        if changed and Job.objects.filter(pk=job.pk, state=JobState.RUNNING).exists():
            now = drafts.files_in(draft)
            if replaced := [name for name in changed if now.get(name) != files.get(name)]:
                raise FlorpError(
                    "{file} was changed while distractors were being chosen, so it is kept. Try again.",
                    code="table_changed",
                    file=replaced[0],
                )
            drafts.write_files(draft, changed, job.arguments["by"])
    return filled.in_words()


def correct_distractors(
    draft: Draft, revision: int, source: TableFile, column: str, row: int, text: str, by: str
) -> None:
    """Replace one row's distractors, and clear its marks of weak ones."""
    with drafts.locked_at_revision(draft, revision) as draft:
        file = FolderInMemory(drafts.files_in(draft)).file(source.file, source.encoding, source.sheet)
        reading: dict[str, Any] = {"encoding": file.encoding, "sheet": file.sheet}
        table = parse_table(file.content, file.name, expected=[column], **reading)
        if column not in table.columns or row not in table.index:
            raise FlorpError(
                "{file} has no row {row} with '{column}'.",
                code="no_such_cell",
                file=file.name,
                row=row,
                column=column,
            )
        cells = table[table.columns.intersection([column, f"weak_{column}"])].copy()
        cells.loc[row] = [text.strip() if name == column else "" for name in cells.columns]
        content = with_columns(file.content, file.name, table, cells, **reading)
        drafts.write_files(draft, {normal_name(source.file): content}, by)
