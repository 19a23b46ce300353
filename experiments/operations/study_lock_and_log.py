from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from analysis.errors import suggestion
from experiments.models.prepared_sql import prepared, update
from experiments.models.study import Change, Study
from experiments.operations.refusals import NotFound


def find_study(slug: str) -> Study:
    """Find a study, or suggest slugs. Only for the command line, which may see every study."""
    if study := Study.objects.filter(slug=slug).first():
        return study
    slugs = list(Study.objects.values_list("slug", flat=True))
    hint = suggestion(slug, slugs) if slugs else "Load one with `florp load FOLDER`."
    raise NotFound(f"There is no study '{slug}'. {hint}")


@prepared
def _lock_and_read(study: int) -> QuerySet[Study]:
    # With `no_key`, others can still insert rows that refer to the study.
    return Study.objects.select_for_update(no_key=True).filter(pk=study)


@contextmanager
def locked(study: Study) -> Iterator[Study]:
    """Open a transaction that locks the study and its places, and yield the study freshly read.

    On SQLite every transaction takes the write lock. Lock a study before any of its participations.
    """
    with transaction.atomic():
        if not (found := _lock_and_read(study.pk)):
            raise Study.DoesNotExist("The study was deleted.")
        yield found[0]


def log_change(study: Study, description: str, by: str = "", *, event: str = "", key: str = "") -> None:
    Change.objects.create(study=study, description=description, by=by, event=event, key=key)


def take_numbers(study: Study, count: int) -> range:
    """Reserve numbers for new participations. Lock the study first."""
    study.participations_made += count
    update(study, "participations_made")
    return range(study.participations_made - count + 1, study.participations_made + 1)
