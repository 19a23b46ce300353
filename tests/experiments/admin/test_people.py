"""Looking at people, deciding about them and withdrawing them, from the admin, the API and the command."""

import pytest
from django.apps import apps
from django.test import Client

from analysis.base import Context
from experiments.models.job import saying
from experiments.models.study import Study
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.places.progress import progress_of
from experiments.operations.reporting.sample import Sample
from experiments.operations.results.analysing import analysis_job
from experiments.operations.validation.verdicts import decide, validate_if_due
from experiments.spec.schema.study import PlannedAnalysis
from tests.experiments.operations.recruiting.recruiters import PROLIFIC, from_prolific
from tests.studies import CHECKED, ITEMS, MAIN, Person, any_response

PAGE, API = "/admin/studies/small/people/", "/api/v1/studies/small/participations"
SCRIPT = "<script>alert(1)</script>"
COMMENTS = {"name": "after", "questions": [{"name": "comments", "text": "Anything else?", "type": "text"}]}


def commenting(words):
    return lambda step: {"comments": words} if "questions" in step else any_response(step)


def open_places(study):
    return sum(each.open for each in progress_of(Study.objects.get(pk=study.pk)).lists)


def everything_stored():
    rows = (row for model in apps.get_models() for row in model.objects.values_list())
    return repr([bytes(cell) if isinstance(cell, memoryview) else cell for row in rows for cell in row])


@pytest.fixture
def study(load_study, client):
    """Alice is usable, Bruno failed the check, Carla is under way, and David has left."""
    study = load_study(recruitment=PROLIFIC, **CHECKED)
    from_prolific(client, "alice").complete()
    from_prolific(client, "bruno").complete(lambda step: 1)
    validate_if_due(study)
    from_prolific(client, "carla")
    from_prolific(client, "david").fall_silent(3600)
    return study


def listed(client, **query):
    return [(row.participant, row.standing) for row, _ in client.get(PAGE, query).context["rows"]]


def test_the_list_gives_each_persons_standing_and_can_be_filtered(study, member):
    editor = member(study, "editor")
    everyone = [("P0004", "abandoned"), ("P0003", "under_way"), ("P0002", "excluded"), ("P0001", "usable")]
    assert listed(editor) == everyone
    for row in everyone:
        assert listed(editor, standing=row[1]) == listed(editor, search=row[0].lower()) == [row]
    assert listed(editor, search="s-bruno") == listed(editor, search="bruno") == [everyone[2]]
    assert listed(editor, source="simulated") == listed(editor, list=99) == []
    for query in ({"list": "x"}, {"list": "9" * 30}, {"search": "\0"}, {"standing": "asleep"}):
        assert editor.get(PAGE, query).status_code == 400


def test_a_persons_page_has_their_answers_times_and_verdict(study, member):
    page = member(study, "editor").get(f"{PAGE}2/")
    rows = page.context["person"].judgments
    assert [(row.response, row.rt_ms) for row in rows] == [("1", 1500.5)] * 7
    assert [(row.shown, row.correct) for row in rows if row.kind == "check"] == [("Choose 7.", 0)]
    assert study.participations.get(number=2).exclusion_reason in page.text
    assert "s-bruno" in page.text


def test_an_analyst_can_neither_see_nor_test_for_a_recruiter_id(study, member):
    analyst = member(study, "analyst")
    program = Client(headers={"Authorization": f"Token {issue_token('analyst')}"})
    decide(study, 1, excluded=True, reason="ALICE wrote that she is bruno's twin (s-alice).")
    assert (
        study.participations.get(number=1).decision.reason == "P0001 wrote that she is P0002's twin (P0001)."
    )
    pages = [analyst.get(path) for path in (PAGE, f"{PAGE}1/", "/admin/studies/small/log/")]
    for reply in (*pages, program.get(API), program.get(f"{API}/1")):
        assert reply.status_code == 200 and "alice" not in reply.text.lower()
    assert listed(analyst, search="alice") == []
    assert program.get(API, {"search": "alice"}).json()["count"] == 0


def test_excluding_reopens_a_place_and_restoring_outlasts_the_rules(study, member):
    editor, before = member(study, "editor"), open_places(study)
    reply = editor.post(f"{PAGE}1/decide/", {"verdict": "exclude", "reason": " "})
    assert reply.status_code == 400 and "needs a reason" in reply.text
    editor.post(f"{PAGE}1/decide/", {"verdict": "exclude", "reason": "Not a native speaker"})
    assert open_places(study) == before + 1
    assert study.changes.filter(by="editor", description__endswith="Not a native speaker").exists()
    for verdict, standing in (("restore", "usable"), ("rules", "excluded")):
        editor.post(f"{PAGE}2/decide/", {"verdict": verdict, "reason": "The check was unclear"})
        validate_if_due(study)
        assert listed(editor, search="P0002") == [("P0002", standing)]


def test_a_script_in_a_title_cell_answer_or_reason_stays_text(load_study, client, member):
    items = {"items.csv": ITEMS.replace("Sentence", SCRIPT)}
    study = load_study(items, title=SCRIPT, blocks=[MAIN, COMMENTS])
    Person(client).complete(commenting(SCRIPT))
    owner = member(study, "owner")
    owner.post(f"{PAGE}1/decide/", {"verdict": "exclude", "reason": SCRIPT})
    study.jobs.update(state="failed", subject=SCRIPT, **saying(SCRIPT))
    # The title stands twice on a study's page.
    escaped = {"/admin/": 1, "/admin/studies/small/": 4, PAGE: 3, f"{PAGE}1/": 8, f"{PAGE}1/withdraw/": 2}
    for path, times in escaped.items():
        page = owner.get(path).text
        assert SCRIPT not in page and page.count("&lt;script&gt;alert(1)") == times, path


def test_the_list_takes_the_same_queries_for_any_number_of_people(study, member, django_assert_num_queries):
    analyst = member(study, "analyst")
    for more in (0, 55):
        simulate(study, more)
        with django_assert_num_queries(10):
            analyst.get(PAGE)
    assert [len(listed(analyst, page=page)) for page in (1, 2)] == [50, 9]


def test_the_api_pages_filters_decides_and_withdraws(study, researcher):
    first = researcher.get(API, {"page_size": 3}).json()
    rest = researcher.get(first["next"]).json()
    assert [row["participation"] for row in first["participations"] + rest["participations"]] == [1, 2, 3, 4]
    assert researcher.get(API, {"standing": "excluded"}).json()["count"] == 1
    assert researcher.get(f"{API}/1").json()["recruit"]["person_id"] == "alice"

    def post(path, **body):
        reply = researcher.post(f"{API}/{path}", body, content_type="application/json").json()
        return reply.get("standing") or reply["code"]

    assert post("1/decision", excluded=True) == post("1/decision", excluded="no", reason="x") == "invalid"
    assert post("1/decision", excluded=True, reason="Asleep") == "excluded"
    assert post("99/decision", excluded=None) == post(f"{'9' * 30}/withdraw", confirm="") == "not_found"
    assert post("1/withdraw", confirm="P0002") == "not_confirmed"
    assert post("1/withdraw", confirm="P0001") == post("1/withdraw", confirm="P0001") == "withdrawn"
    assert researcher.post(f"{API}/1/decision", {"excluded": None}, "application/json").status_code == 409


def test_the_schema_has_these_routes(client, db):
    paths = client.get("/api/v1/schema").json()["paths"]
    listing = paths["/api/v1/studies/{slug}/participations"]
    assert {"standing", "page"} <= {each["name"] for each in listing["get"]["parameters"]}
    for action in ("decision", "withdraw"):
        assert paths[f"/api/v1/studies/{{slug}}/participations/{{number}}/{action}"]["post"]["requestBody"]


def test_withdrawing_leaves_no_trace_in_any_table(load_study, client, member, exported, monkeypatch):
    monkeypatch.setattr("analysis.results.FIGURE_FORMATS", ())
    study = load_study(recruitment=PROLIFIC, blocks=[MAIN, COMMENTS])
    from_prolific(client, "alice").complete(commenting("I live in Ambridge"))
    from_prolific(client, "bruno").complete(commenting("No"))
    decide(study, 1, excluded=False, reason="She wrote from Ambridge")
    asked = PlannedAnalysis.model_validate({"analysis": "describe", "name": "mine"})
    analysis_job(request_analysis(study, asked), Context())
    study.results.update(preview={"quoted": "Ambridge"})
    study.jobs.create(kind="analysis", state="failed", **saying("'Ambridge' is not a number."))
    study.changes.create(description="Changed the title to 'Ask alice'.")
    running = request_analysis(study, asked.model_copy(update={"name": "under way"}))
    editor, before = member(study, "editor"), open_places(study)

    reply = editor.post(f"{PAGE}1/withdraw/", {"confirm": "P0002"})
    assert reply.status_code == 400 and len(exported(study)) == 14
    form = {"confirm": "p0001", "paid": "on"}
    assert "have been erased" in editor.post(f"{PAGE}1/withdraw/", form, follow=True).text
    analysis_job(running, Context())
    stored = everything_stored()
    assert "alice" not in stored and "Ambridge" not in stored and "bruno" in stored
    assert {row["participant"] for row in exported(study)} == {"P0002"}
    assert open_places(study) == before + 1
    assert not study.results.exists()
    assert {"mine", "under way"} <= set(study.jobs.filter(state="queued").values_list("subject", flat=True))


def test_a_page_left_open_cannot_bring_answers_back(load_study, client, exported):
    study, key = load_study(), "k" * 32
    person = Person(client, key=key)
    person.answer((1, 3))
    withdraw(study, 1, confirm="P0001")
    for reply in (person.answer((1, 3)), person.finish(), Person(client, key=key).reply):
        assert (reply.status_code, reply.json()["code"]) == (409, "withdrawn")
    assert not exported(study)
    assert Sample(study, ["human"]).fates == {"withdrawn": 1}


def test_an_imported_person_loses_their_id_and_is_not_imported_again(load_study, tmp_path, exported):
    study, file = load_study(), tmp_path / "outside.csv"
    file.write_text("participant,participation,item,voice,response\nalice,a,1,active,3\nalice,b,2,active,4\n")
    import_file(study, file, ImportOptions(keep_names=True))
    assert withdraw(study, 2, confirm="alice") == [1, 2]
    assert import_file(study, file, ImportOptions()).participations == 0
    assert not exported(study) and "alice" not in everything_stored()


def test_the_command_asks_before_it_erases(study, florp, exported, monkeypatch):
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda prompt: "yes")
    status, _, err = florp("withdraw", "small", 1)
    assert status == 1 and "Nothing was erased" in err and len(exported(study)) == 14
    assert florp("withdraw", "small", 1, "--confirm", "P0001")[0] == 0
    assert {row["participant"] for row in exported(study)} == {"P0002"}
