"""Results, job messages and log entries from earlier releases are brought into today's form."""

from importlib import import_module

import pytest
from django.apps import apps

from analysis.base import Context
from experiments.models.draft import Draft
from experiments.models.study import Change
from experiments.operations.annotators import invite, revoke
from experiments.operations.data.simulating import simulate
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.monitoring.job_list import watched_jobs
from experiments.operations.results.analysing import analysis_job
from experiments.operations.results.stored import analysis_status
from experiments.operations.validation.verdicts import decide
from experiments.spec.schema.study import PlannedAnalysis
from tests.experiments.operations.annotation.studies import Annotator, snacs

MIGRATION = import_module("experiments.migrations.0010_results_messages_and_job_calls")


@pytest.fixture
def analysed(load_study, monkeypatch):
    monkeypatch.setattr("analysis.results.FIGURE_FORMATS", ())
    simulate(study := load_study(), 2)
    analysis_job(request_analysis(study, PlannedAnalysis(analysis="describe")), Context())
    return study


def test_a_result_in_todays_form_is_unchanged(analysed):
    before = list(analysed.results.values())
    MIGRATION.complete_results(apps, None)
    assert list(analysed.results.values()) == before and analysis_status(analysed, "describe").is_current


def test_an_older_result_is_shown_as_out_of_date(analysed, member):
    content = analysed.results.get().content | {"warnings": ["An {old} warning."]}
    del content["messages"], content["method"], content["references"]
    analysed.results.update(content=content, preview={})
    MIGRATION.complete_results(apps, None)
    page = member(analysed, "editor").get(f"/admin/studies/{analysed.slug}/results/?name=describe").text
    assert "An {old} warning." in page and not analysis_status(analysed, "describe").is_current


def test_a_result_of_an_analysis_that_is_gone_does_not_stop_a_withdrawal(analysed):
    analysed.results.update(name="mine", analysis="gone", request={"analysis": "gone"})
    assert withdraw(analysed, 1, confirm="S0001") == [1] and not analysed.results.exists()


def test_an_older_jobs_message_is_shown(load_study):
    study = load_study()
    study.jobs.create(kind="analysis", state="failed", message="As it {was} stored.")
    MIGRATION.complete_job_messages(apps, None)
    assert watched_jobs(study)[0].message == "As it {was} stored."


@pytest.mark.parametrize("is_older", [False, True])
def test_a_withdrawal_erases_the_name_and_the_reasons_from_the_log(load_study, is_older):
    study = load_study(**snacs())
    for number, name in enumerate(["Zed", "Amy"], 1):
        Annotator(study, name)
        revoke(study, name)
        invite(study, name)
        decide(study, number, excluded=True, reason=f"{name} slept.")
        decide(study, number, excluded=False, reason=f"{name}\nwoke.")
    if is_older:
        logged = list(Change.objects.order_by("pk").values())
        Change.objects.update(event="", key="")
        MIGRATION.mark_events(apps, None)
        assert list(Change.objects.order_by("pk").values()) == logged
    withdraw(study, 1, confirm="Zed")
    log = str(list(study.changes.values()))
    assert (log.count("Zed"), log.count("Amy"), log.count("participation 1: [erased]")) == (0, 5, 2)


def test_an_older_edited_draft_names_who_last_saved_it(load_study):
    draft = Draft.objects.create(study=load_study(), is_edited=True, saved_by="editor")
    MIGRATION.name_editors(apps, None)
    assert Draft.objects.get(pk=draft.pk).editors == ["editor"]
