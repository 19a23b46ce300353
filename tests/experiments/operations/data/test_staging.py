"""Imports and simulations are written in short steps, and appear whole or not at all."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from analysis.errors import FlorpError
from experiments.models.participation import Answer, Participation, Staging
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.sweeping import sweep
from experiments.operations.judgments import staging
from experiments.operations.places.progress import overviews_of

PEOPLE = 30


class Killed(BaseException):
    pass


@pytest.fixture(params=["import", "simulate"])
def add_people(request, load_study, tmp_path, monkeypatch):
    """Calls `between` after each statement that writes answers."""
    monkeypatch.setattr(staging, "ROWS_PER_STEP", 4)
    monkeypatch.setattr("experiments.models.prepared_sql.ROWS_PER_INSERT", 4)
    study, path = load_study(), tmp_path / "elsewhere.csv"
    rows = (f"p{person},{item},active,4\n" for person in range(PEOPLE) for item in "1234")
    path.write_text("participant,item,voice,response\n" + "".join(rows))

    def add_people(between=lambda: None):
        def watch(execute, sql, params, many, context):
            result = execute(sql, params, many, context)
            if sql.startswith('INSERT INTO "experiments_answer"'):
                between()
            return result

        with connection.execute_wrapper(watch):
            import_file(study, path, ImportOptions()) if request.param == "import" else simulate(
                study, PEOPLE
            )

    add_people.study = study
    return add_people


@pytest.mark.django_db(transaction=True)
def test_no_lock_is_held_between_steps_and_nothing_shows_before_the_end(add_people, exported):
    study, steps = add_people.study, []

    def between():
        steps.append(Answer.objects.count())
        assert not connection.in_atomic_block and not overviews_of([study])[0].sources

    add_people(between)
    assert max(after - before for before, after in zip([0, *steps], steps, strict=False)) == 4
    assert len(exported(study, sources=["imported", "simulated"])) == steps[-1] >= 4 * PEOPLE
    assert study.participations.count() == PEOPLE and not Staging.objects.exists()


def dies_halfway():
    if Answer.objects.count() > 2 * PEOPLE:
        raise Killed


def test_a_failure_halfway_leaves_nothing(add_people):
    with pytest.raises(Killed):
        add_people(dies_halfway)
    assert not (Participation.objects.exists() or Answer.objects.exists() or Staging.objects.exists())


def test_what_a_killed_process_wrote_stays_hidden_and_is_swept_away(add_people, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(staging, "_delete_some", lambda row: False)
        add_people(dies_halfway)
    Staging.objects.update(is_given_up=False)
    sweep()
    assert Answer.objects.exists() and not add_people.study.participations.exists()
    add_people()
    Staging.objects.update(written_at=F("written_at") - timedelta(hours=1))
    sweep()
    assert Participation.objects.count() == PEOPLE and not Staging.objects.exists()


def test_a_writer_that_was_taken_for_dead_publishes_nothing(add_people):
    with pytest.raises(FlorpError, match="Nothing was added"):
        add_people(lambda: Staging.objects.update(is_given_up=True))
    assert not Participation.objects.exists()
