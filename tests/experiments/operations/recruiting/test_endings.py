"""Codes and redirects."""

import pytest

from experiments.operations.validation.verdicts import validate_if_due
from tests.experiments.operations.recruiting.recruiters import (
    PROLIFIC,
    SCREENED,
    fail_the_screener,
    from_prolific,
    pass_and_complete,
)
from tests.studies import CHECKED, Person

COMPLETE = "https://app.prolific.com/submissions/complete?cc="
URLS = {
    f"{name}_url": f"https://site.example/{name}?a=1" for name in ("completion", "screened_out", "declined")
}


@pytest.mark.parametrize(
    ("recruitment", "expected"),
    [
        (PROLIFIC, [(code, COMPLETE + code) for code in ("DONE", "SCREENED", "DECLINED")]),
        (
            {"platform": "prolific", "completion_code": "A"},
            [("A", COMPLETE + "A"), (None, None), (None, None)],
        ),
        ({"platform": "connect"} | URLS, [(None, url) for url in URLS.values()]),
        (
            {"platform": "connect", "completion_url": URLS["completion_url"]},
            [(None, URLS["completion_url"]), (None, None), (None, None)],
        ),
        ({"completion_code": "THANKS"}, [("THANKS", None), (None, None), (None, None)]),
    ],
)
def test_each_outcome_has_its_own_ending(client, load_study, recruitment, expected):
    load_study(recruitment=recruitment, blocks=SCREENED)
    endings = [
        pass_and_complete(Person(client)),
        fail_the_screener(Person(client)),
        Person(client).finish(declined=True).json(),
    ]
    assert [each["status"] for each in endings] == ["completed", "screened_out", "declined"]
    assert [(each["code"], each["redirect"]) for each in endings] == expected


def test_no_code_is_sent_before_its_outcome_is_stored(client, load_study):
    load_study(recruitment=PROLIFIC, blocks=SCREENED)
    person = from_prolific(client, "ann")
    replies = [client.get("/s/small/"), person.reply, person.answer((2, {"native": "yes"})), person.finish()]
    replies.append(client.get(f"/api/v1/participations/{person.token}"))
    assert [each.status_code for each in replies] == [200, 200, 200, 409, 200]
    assert not any(code in each.text for each in replies for code in ("DONE", "SCREENED", "DECLINED"))


def test_an_id_stays_text_in_a_redirect(client, load_study):
    load_study(recruitment={"id_parameter": "id", "completion_url": "https://panel.example/?who={id}&ok=1"})
    ending = Person(client, params={"id": "a/b&ok=0"}).complete()
    assert ending["redirect"] == "https://panel.example/?who=a%2Fb%26ok%3D0&ok=1"


def test_someone_excluded_from_analysis_gets_the_same_code(client, load_study):
    study = load_study(recruitment=PROLIFIC, **CHECKED)
    person = from_prolific(client, "careless")
    ending = person.complete(lambda step: 1)
    validate_if_due(study)
    assert person.row.excluded
    assert ending["code"] == "DONE"
    assert from_prolific(client, "careless").finish().json() == ending
