"""An analysis's second table on the server: who may name one, and when its result goes out of date."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analysis.pydantic_faults import InvalidDeclaration
from analysis.results import Figure
from experiments.models.job import Job
from experiments.models.team import Membership
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.data.simulating import simulate
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.results.stored import analysis_status
from experiments.operations.results.uploads import add_upload
from experiments.operations.studies import publishing_as_user
from experiments.operations.studies.publishing import set_state
from experiments.operations.validation.verdicts import decide
from experiments.spec.build.design import read_design
from tests.experiments.admin.analysing import SVG, Page, run_jobs
from tests.studies import Person, write_study

pytestmark = pytest.mark.slow
ANSWERS = b"""participant,item,verb,response,response_lemma,nonverb
a,1,know,knew,know,0
b,1,know,thought,think,0
"""
RATINGS = b"judge;verb;response_lemma;response\nr;know;think;7\nr;know;eat;1\n"
PAIRS = {
    "files": {"items.csv": "item,verb1,verb2\n1,know,think\n2,know,eat\n"},
    "blocks": [
        {"name": "main", "task": "likert", "options": {"text": "{verb1} {verb2}"}, "items": "items.csv"}
    ],
}
GUESSES = [
    {"name": "main", "task": "hsp", "options": {"text": "{sentence}", "answer": "verb"}, "items": "items.csv"}
]
SENTENCES = {"items.csv": "item,verb,sentence\n1,know,I ___ that it rains.\n"}
PLAN = [{"analysis": "informativity", "similarity": "pairs"}]


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(Figure, "render", lambda figure, format: SVG)


@pytest.fixture
def ana(django_user_model):
    """A client for both the admin and the API, whose user has uploaded the answers."""
    user = django_user_model.objects.create(username="ana", is_staff=True)
    client = Client(headers={"Authorization": f"Token {issue_token('ana')}", "Accept": "application/json"})
    client.force_login(user)
    client.user, client.answers = user, uploaded(user, ANSWERS)
    return client


@pytest.fixture
def pairs(load_study, client):
    """One person has rated 'think' above 'eat', which gives it a ridit of .75."""
    study = load_study(slug="pairs", **PAIRS)
    Person(client, "pairs").complete(lambda step: 7 if "think" in step["text"] else 1)
    return study


@pytest.fixture
def guesses(load_study, client, ana, pairs):
    """Ana's closed study, whose plan uses the other. One person guessed right, and one guessed 'think'."""
    study = load_study(SENTENCES, slug="guesses", blocks=GUESSES, analyses=PLAN)
    join(ana, study, "owner")
    for word in ("know", "think"):
        Person(client, "guesses").complete(lambda step, word=word: word)
    return set_state(study, "closed")


def uploaded(user, content):
    return add_upload(user, SimpleUploadedFile("table.csv", content))


def join(person, study, role="analyst"):
    return Membership.objects.create(study=study, user=person.user, role=role)


def by_api(person, **settings):
    body = {"analysis": "informativity", "name": "scores", **settings}
    return person.post(f"/api/v1/uploads/{person.answers.pk}/analyses", body, "application/json")


def by_form(person, **settings):
    body = {"analysis": "informativity", "name": "scores", **settings}
    return person.post(f"/admin/tables/{person.answers.pk}/run/", body, "application/json")


def latest(person):
    """Whether the result is current, and the item's informativity."""
    run_jobs()
    (row,) = person.get(f"/api/v1/uploads/{person.answers.pk}/analyses").json()["analyses"]
    return row["current"], row["result"]["summary"]["mean"]


@pytest.mark.parametrize("ask", [by_api, by_form])
def test_an_upload_serves_as_the_second_table_until_it_is_deleted(ana, ask):
    ratings = uploaded(ana.user, RATINGS)
    assert ask(ana, similarity=f"upload:{ratings.pk}", similarity_rater="judge").status_code in (200, 202)
    assert latest(ana) == (True, (1 + 0.75) / 2)
    ratings.delete()
    assert latest(ana)[0] is False


def test_a_result_goes_out_of_date_when_the_second_study_changes(ana, pairs, client):
    join(ana, pairs)
    by_api(ana, similarity="pairs")
    assert latest(ana) == (True, (1 + 0.75) / 2)
    Person(client, "pairs").complete(lambda step: 1 if "think" in step["text"] else 7)
    assert latest(ana) == (False, (1 + 0.75) / 2)
    home = f"/admin/tables/{ana.answers.pk}/"
    assert "The second table that this uses has changed" in Page(ana.get(home)).text
    ana.post(f"{home}again/", {"name": "scores"})
    assert latest(ana) == (True, (1 + 0.5) / 2)
    decide(pairs, 1, excluded=True, reason="Asleep")
    assert latest(ana)[0] is False


@pytest.mark.parametrize("ask", [by_api, by_form])
def test_only_what_the_user_may_read_can_be_named_and_never_a_path(ana, pairs, admin_user, tmp_path, ask):
    join(ana, pairs, "annotator")
    (path := tmp_path / "ratings.csv").write_bytes(RATINGS)
    theirs = f"upload:{uploaded(admin_user, RATINGS).pk}"
    for named in ["pairs", "nowhere", theirs, "upload:999", f"upload:{'9' * 30}", "upload:", str(path)]:
        reply = ask(ana, similarity=named)
        (fault,) = reply.json()["faults"]
        assert (reply.status_code, fault["path"]) == (400, ["similarity"])
        assert f"no study or table '{named}' that you may read" in fault["message"]
    assert ask(ana, similarity="a\0").status_code == 400 and not ana.answers.jobs.exists()


def test_running_again_needs_access_too(ana, pairs):
    role = join(ana, pairs)
    by_api(ana, similarity="pairs")
    run_jobs()
    role.delete()
    ana.post(f"/admin/tables/{ana.answers.pk}/again/", {"name": "scores"})
    assert ana.answers.jobs.count() == 1


def test_the_form_offers_the_users_own_studies_and_tables(ana, pairs, load_study, admin_user):
    join(ana, pairs)
    join(ana, load_study(), "annotator")
    uploaded(admin_user, RATINGS)
    page = ana.get(f"/admin/tables/{ana.answers.pk}/run/").content.decode()
    setup = json.loads(re.search(r'id="setup"[^>]*>(.*?)</script>', page)[1])
    assert [name for name, _ in setup["tables"]] == ["pairs", f"upload:{ana.answers.pk}"]
    fields = {each["name"]: each["fields"] for each in setup["description"]["variants"]}
    for analysis in ("informativity", "spatial"):
        assert [fields[analysis][0][key] for key in ("name", "kind")] == ["similarity", "second_table"]


def test_a_plan_names_only_what_its_author_may_read(ana, pairs, tmp_path):
    design = read_design(write_study(tmp_path / "mine", SENTENCES, blocks=GUESSES, analyses=PLAN))
    with pytest.raises(InvalidDeclaration, match="no study or table 'pairs'"):
        publishing_as_user.create(ana.user, design)
    role = join(ana, pairs)
    study = publishing_as_user.create(ana.user, design).study
    role.delete()
    assert publishing_as_user.faults_for(ana.user, design, study) == []
    edited = [PLAN[0] | {"similarity_value": "rt_ms"}]
    design = read_design(write_study(tmp_path / "mine", SENTENCES, blocks=GUESSES, analyses=edited))
    assert [each.path for each in publishing_as_user.faults_for(ana.user, design, study)] == [
        ("analyses", 0, "similarity")
    ]


def test_a_planned_analysis_reads_the_other_study_only_while_the_team_may(ana, pairs, guesses, client):
    role = join(ana, pairs)
    run_jobs()
    status = analysis_status(guesses, "informativity")
    assert status.is_current and status.stored.content["summary"]["mean"] == (1 + 0.75) / 2
    role.delete()
    decide(pairs, 1, excluded=False, reason="Awake")
    assert not analysis_status(guesses, "informativity").is_current
    refusal = "that anyone on this study's team may read"
    assert refusal in Page(ana.get("/api/v1/studies/guesses/report")).text
    decide(guesses, 1, excluded=False, reason="Awake")
    run_jobs()
    assert refusal in analysis_status(guesses, "informativity").job.message


def test_a_withdrawal_does_not_rerun_what_the_team_may_no_longer_read(ana, pairs, guesses):
    role = join(ana, pairs)
    ana.post("/api/v1/studies/guesses/analyses", PLAN[0] | {"name": "extra", "seed": 2}, "application/json")
    run_jobs()
    assert guesses.results.filter(name="extra").exists()
    role.delete()
    withdraw(guesses, 1, confirm=guesses.participations.get(number=1).participant)
    run_jobs()
    assert not guesses.results.filter(name="extra").exists()


def test_a_norming_studys_default_analyses_run_as_jobs(load_study):
    items = "item,verb,lexical,sentence\n" + "".join(
        f"{item},{verb},{['real', 'nonce'][item // 3 % 2]},On day {item} I ___ it.\n"
        for item, verb in enumerate(["know", "see", "want"] * 8)
    )
    study = load_study({"items.csv": items}, blocks=GUESSES)
    simulate(study, 12)
    set_state(study, "closed")
    run_jobs()
    assert not list(Job.objects.exclude(state="done").values_list("state", "message"))
    assert all(analysis_status(study, name).is_current for name in ("norming", "norming_models"))
    summary = study.results.get(name="norming_models").content["summary"]
    assert (summary["accuracy_model"]["n"], summary["items"]) == (12 * 24, 24)
    assert summary["forest_r_squared"] is not None
