import json

import pytest

from experiments.models.participation import Answer, Participation
from tests.studies import CHECKED, CONSENT, MAIN, Person


def test_opening_the_link_takes_no_place_and_sets_no_cookie(client, load_study):
    load_study()
    page = client.get("/s/small/?PROLIFIC_PID=1")
    assert page.status_code == 200 and not page.cookies
    assert not Participation.objects.exists()
    assert not Person(client).reply.cookies


def test_a_study_runs_from_consent_to_code(client, load_study, exported):
    study = load_study(blocks=[CONSENT, MAIN], recruitment={"completion_code": "DONE"})
    person = Person(client)
    assert [step["position"] for step in person.state["steps"]] == list(range(1, 8))
    assert person.state["steps"][0] == {
        "position": 1,
        "task": "page",
        "html": "<p>Do you <em>agree</em>?</p>\n",
        "consent": True,
    }
    assert "DONE" not in json.dumps(person.state) and person.row.consented_at is None
    assert person.complete() == {"status": "completed", "code": "DONE", "redirect": None}
    assert person.row.consented_at is not None
    rows = exported(study)
    assert [row["sentence"] for row in rows] == [step["text"] for step in person.trials]
    assert {(row["status"], row["response"], row["rt_ms"], row["list"]) for row in rows} == {
        ("completed", "7", "1500.5", "1")
    }
    assert sorted(row["item"] for row in rows) == ["1", "2", "3", "4", "filler-1", "filler-2"]


def test_targets_fillers_and_checks_look_alike(client, load_study):
    load_study(**CHECKED)
    assert {tuple(step) for step in Person(client).trials} == {
        ("position", "task", "text", "points", "language", "direction")
    }


def test_the_same_key_resumes_in_the_same_order(client, load_study):
    load_study()
    first = Person(client, key="k")
    first.answer((2, 3))
    again = Person(client, key="k")
    assert (again.token, again.state["steps"], again.state["answered"]) == (
        first.token,
        first.state["steps"],
        [2],
    )
    assert client.get(f"/api/v1/participations/{first.token}").json() == again.state
    assert Person(client, key="other").token != first.token
    assert Person(client, key="").token != Person(client, key="").token


def test_the_first_answer_stands(client, load_study):
    load_study()
    person = Person(client)
    assert person.answer((1, 3), (2, 4)).json() == {"status": "started", "saved": [1, 2], "conflicts": []}
    assert person.answer((1, 3), (2, 5), (3, 1), (3, 2)).json() == {
        "status": "started",
        "saved": [1, 3],
        "conflicts": [2, 3],
    }
    assert list(Answer.objects.order_by("position").values_list("response", flat=True)) == [3, 4, 1]
    with pytest.raises(TypeError):
        Answer.objects.first().save()


def test_finishing_needs_every_answer_and_can_be_repeated(client, load_study):
    load_study(recruitment={"completion_code": "DONE"})
    person = Person(client)
    person.answer((1, 3), (2, 3), (4, 3), (5, 3))
    early = person.finish()
    assert (early.status_code, early.json()["code"], early.json()["missing"]) == (409, "incomplete", [3, 6])
    assert "DONE" not in early.content.decode()
    person.answer((3, 3), (6, 3))
    assert person.finish().json() == person.finish(declined=True).json()
    assert person.answer((3, 3)).json() == {"status": "completed", "saved": [3], "conflicts": []}


def test_declining_frees_the_place_and_takes_no_answers(client, load_study):
    load_study(blocks=[CONSENT, MAIN], recruitment={"completion_code": "DONE"})
    person = Person(client)
    assert person.finish(declined=True).json() == {"status": "declined", "code": None, "redirect": None}
    assert person.answer((2, 3)).json()["code"] == "finished"
    assert Person(client).row.stimulus_list.number == 1


GOOD = '{"position": 2, "response": 3, "rt_ms": 1}'


@pytest.mark.parametrize(
    "bad",
    [
        *(
            f'{{"position": 3, "response": {r}}}'
            for r in ("0", "8", "true", "4.5", '"4"', "null", "[4]", "{}")
        ),
        *(
            f'{{"position": {p}, "response": 4}}'
            for p in ("0", "-1", "1", "8", "1e400", "9" * 30, "true", '"3"')
        ),
        *(
            f'{{"position": 3, "response": 4, "rt_ms": {t}}}'
            for t in ("NaN", "-1", "1e999", '"fast"', "true")
        ),
        '{"position": 3}',
        '{"position": 3, "response": "\\u0000"}',
        '{"position": 3, "response": "\\ud800"}',
        "[" * 5000,
        "3",
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_batch_stores_nothing(client, load_study, bad):
    load_study(blocks=[CONSENT, MAIN])
    person = Person(client)
    reply = person.post(f"participations/{person.token}/answers", f'{{"answers": [{GOOD}, {bad}]}}')
    assert reply.status_code == 400 and reply.json().keys() >= {"detail", "code"}
    assert not Answer.objects.exists() and person.row.consented_at is None


def test_requests_past_the_limits_are_refused(client, load_study):
    load_study()
    person = Person(client)
    assert person.answer(*[(1, 3)] * 1000).status_code == 200
    assert person.answer(*[(2, 3)] * 1001).status_code == 400
    large = person.answer((2, "x" * 2**20))
    assert (large.status_code, large.json()["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    "path",
    ["participations/nobody/answers", "participations/nobody/finish", "studies/none/participations", "x"],
)
def test_what_does_not_exist_is_a_json_404(client, db, path):
    reply = client.post(f"/api/v1/{path}", {"answers": []}, content_type="application/json")
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")


def test_only_an_open_study_admits_but_people_under_way_finish(client, load_study):
    from experiments.operations.studies.publishing import set_state

    study = load_study(open=False)
    assert (Person(client).reply.status_code, Person(client).refusal) == (409, "closed")
    set_state(study, "open")
    person = Person(client, key="k")
    set_state(study, "closed")
    assert Person(client).refusal == "closed"
    assert Person(client, key="k").token == person.token
    assert person.complete()["status"] == "completed"


def test_answering_takes_a_fixed_number_of_queries(client, load_study, django_assert_max_num_queries):
    load_study()
    person = Person(client)
    with django_assert_max_num_queries(6):
        person.answer(*((position, 4) for position in range(1, 7)))
