"""The study list and the dashboard."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from analysis.base import Context
from experiments.models.job import saying
from experiments.models.team import Membership
from experiments.operations.data.simulating import simulate
from experiments.operations.data.simulation_job import simulation_job
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.results.analysing import analysis_job
from experiments.operations.validation.verdicts import decide
from experiments.spec.schema.study import PlannedAnalysis
from tests.studies import CONSENT, MAIN, Person

PAGE, API = "/admin/studies/small/", "/api/v1/studies/small/dashboard"


def bands(found):
    return [(band["label"], band["people"]) for band in found]


def test_a_newcomer_is_led_to_a_new_study(db, member):
    newcomer = member(None, None)
    assert 'href="/admin/new/"' in newcomer.get("/admin/").text
    type(newcomer.user).objects.update(is_staff=False)
    page = newcomer.get("/admin/").text
    assert "/admin/new/" not in page and "invitation" in page


def test_the_list_has_figures_for_those_who_may_read_them(load_study, client, member):
    study = load_study()
    load_study(slug="other", title="Another")
    Person(client).complete()
    Person(client)
    page = member(study, "analyst").get("/admin/").text
    assert "1 of 4 usable, 1 under way" in page and "Another" not in page
    annotator = member(study, "annotator")
    assert "Small" in annotator.get("/admin/").text
    assert "usable" not in (annotator.get("/admin/").text + annotator.get(PAGE).text).lower()


def test_the_pages_take_the_same_queries_for_any_amount(
    load_study, client, member, django_assert_num_queries
):
    study = load_study(participants_per_list=9)
    owner = member(study, "owner")
    for more in ("second", "third"):
        for _ in range(3):
            Person(client).complete()
            leaver = Person(client)
            leaver.answer((1, 4))
            leaver.fall_silent(3600)
        simulate(study, 2)
        study.jobs.create(kind="analysis", subject=more)
        Membership.objects.create(study=load_study(slug=more), user=owner.user, role="owner")
        for path, queries in (("/admin/", 9), (PAGE, 13), (f"{PAGE}live/", 12)):
            with django_assert_num_queries(queries):
                assert owner.get(path).status_code == 200


def test_each_list_shows_its_places_and_any_excess(load_study, client, researcher):
    study = load_study(participants_per_list=1, max_participants=9)
    late = Person(client)
    late.fall_silent(3600)
    for _ in range(2):
        Person(client).complete()
    late.complete()
    decide(study, 3, excluded=True, reason="Asleep")
    type(study).objects.update(changes_validated=F("changes_to_validate"))
    Person(client)
    simulate(study, 1)
    now = researcher.get(API).json()
    names = ("usable", "under_way", "excluded", "open", "over_quota")
    assert [[each[name] for name in names] for each in now["lists"]] == [[2, 0, 0, 0, 1], [0, 1, 1, 0, 0]]
    assert [now[name] for name in (*names, "filled")] == [2, 1, 1, 0, 1, 1]
    assert now["sources"]["simulated"]["usable"] == 1


def test_a_list_counts_its_people_from_every_version(load_study, client, researcher):
    for words in ("Do you agree?", "Do you still agree?"):
        load_study({"consent.md": words}, blocks=[CONSENT, MAIN])
        for _ in range(2):
            Person(client).complete()
    now = researcher.get(API).json()
    assert (now["version"], now["state"], [each["usable"] for each in now["lists"]]) == (2, "full", [2, 2])


def test_drop_outs_are_counted_by_where_they_stopped(load_study, client, researcher):
    study = load_study(blocks=[CONSENT, MAIN], participants_per_list=9)
    for answers in (0, 1, 4, 4):
        person = Person(client)
        person.answer(*((step["position"], 4) for step in person.trials[:answers]))
        person.fall_silent(3600)
    Person(client).finish(declined=True)
    Person(client).complete()
    withdraw(study, 6, confirm="P0006")
    Person(client).answer((2, 4))
    assert bands(researcher.get(API).json()["drop_outs"]) == [
        ("Did not consent", 1),
        ("Before their first answer", 1),
        ("In “main”, after screen 2", 1),
        ("In “main”, after screen 5", 2),
        ("Withdrawn", 1),
    ]


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        ([4], [("4 to 5 min", 1)]),
        ([4, 5.5, 5.6, 900], [("4 to 5 min", 1), ("5 to 6 min", 2), ("6 min or more", 1)]),
    ],
)
def test_a_tab_left_open_does_not_flatten_the_durations(load_study, client, researcher, minutes, expected):
    study = load_study()
    for number, length in enumerate(minutes, 1):
        Person(client).complete()
        began = F("finished_at") - timedelta(minutes=length)
        study.participations.filter(number=number).update(started_at=began)
    times = researcher.get(API).json()["durations"]
    assert bands(times["bands"]) == expected
    assert (times["shortest_s"], times["longest_s"]) == (60 * minutes[0], 60 * minutes[-1])


def test_agreement_is_that_of_the_stored_result(load_study, researcher, monkeypatch):
    monkeypatch.setattr("analysis.results.FIGURE_FORMATS", ())
    study = load_study(blocks=[MAIN | {"lists": {"design": "all"}}])
    simulate(study, 6)
    analysis_job(request_analysis(study, PlannedAnalysis(analysis="agreement")), Context())
    (shown,), stored = researcher.get(API).json()["agreement"], study.results.get().content
    assert shown["estimate"] == pytest.approx(stored["summary"]["median"])
    assert shown["paragraph"] == stored["paragraph"]


def test_pausing_resuming_and_closing_decide_who_may_start(load_study, client, member):
    editor = member(load_study(), "editor")
    for state, refusal in (("paused", "closed"), ("open", None), ("closed", "closed")):
        assert editor.post(f"{PAGE}state/", {"state": state}, follow=True).context["now"].state == state
        assert Person(client).refusal == refusal
    assert editor.post(f"{PAGE}state/", {"state": "draft"}).status_code == 400


def test_jobs_show_progress_and_reasons_and_only_some_can_be_cancelled(load_study, member):
    study = load_study()
    analyst, now = member(study, "analyst"), timezone.now()
    study.jobs.all().delete()
    study.jobs.create(kind="analysis", subject="mixed", state="failed", **saying("An earlier reason."))
    study.jobs.create(kind="analysis", subject="mixed", state="failed", **saying("No column 'gap'."))
    running = study.jobs.create(kind="analysis", state="running", progress=0.25, heartbeat_at=now)
    credit, trial = (study.jobs.create(kind=kind, queue="idle") for kind in ("sona_credit", "simulation"))
    page = analyst.get(PAGE).text
    assert "No column &#x27;gap&#x27;." in page and "An earlier reason" not in page
    assert 'value="0.250"' in page and page.count("/cancel/") == 1 and "no worker" not in page
    statuses = [analyst.post(f"{PAGE}live/{job.pk}/cancel/").status_code for job in (running, credit, trial)]
    assert statuses == [302, 403, 403]
    assert member(study, "editor").post(f"{PAGE}live/{credit.pk}/cancel/").status_code == 409
    assert list(study.jobs.filter(state="cancelled")) == [running]
    study.jobs.update(not_before=now - timedelta(minutes=1))
    assert "no worker is running" in analyst.get(f"{PAGE}live/").text


def test_a_simulation_that_is_asked_for_or_run_twice_adds_people_once(load_study, member):
    study = load_study(open=False)
    editor = member(study, "editor")
    for count, news in (("x", "1 to 200"), ("201", "1 to 200"), ("3", "take no places"), ("3", "already")):
        assert news in editor.post(f"{PAGE}simulate/", {"participants": count}, follow=True).text
    for _ in range(2):
        simulation_job(study.jobs.get(kind="simulation"), Context())
    assert "3 simulated participants" in editor.get(PAGE).text
