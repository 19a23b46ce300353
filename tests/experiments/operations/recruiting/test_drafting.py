"""The draft that Florp makes on Prolific."""

import pytest
from django.utils import timezone

from experiments.models.prolific import ProlificDraft
from experiments.models.study import Study
from experiments.operations.recruiting.roster import roster
from experiments.operations.recruiting.setting_up import cautions
from tests.experiments.operations.recruiting.recruiters import (
    HANG_UP,
    PROLIFIC,
    SCREENED,
    fail_the_screener,
    from_prolific,
    pass_and_complete,
)
from tests.media import sound
from tests.studies import MAIN

pytestmark = pytest.mark.django_db
BARE = {"platform": "prolific"}
BUTTON = "/admin/studies/small/prolific/draft/"
OFFER = {"reward": "1,50", "minutes": "7", "description": "Rate <b> & more.\r\n\r\nThanks."}


@pytest.fixture(autouse=True)
def public(settings, prolific, stored):
    settings.FLORP_URL = "https://lab.example"


def actions_of(draft):
    return {each["code"]: (each["code_type"], *each["actions"]) for each in draft["completion_codes"]}


def test_each_ending_gets_the_code_that_prolific_has_the_right_action_for(
    admin_client, client, load_study, prolific
):
    study = load_study(recruitment=BARE, blocks=SCREENED, devices=["phone", "desktop"])
    assert cautions(study) and "4 places" in admin_client.get("/admin/studies/small/prolific/").text
    page = admin_client.post(BUTTON, OFFER | {"screen_out_reward": "0.20"}, follow=True)
    [draft] = prolific.drafts.values()
    assert f"/studies/{draft['id']}" in page.text and not cautions(study)
    assert (
        draft
        | {
            "name": "Small",
            "description": "<p>Rate &lt;b&gt; &amp; more.</p><p>Thanks.</p>",
            "external_study_url": "https://lab.example/s/small/"
            "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
            "total_available_places": 4,
            "estimated_completion_time": 7,
            "reward": 150,
            "device_compatibility": ["mobile", "desktop"],
        }
        == draft
    )

    # The codes outlast a load of the folder, which has none.
    study = load_study(recruitment=BARE, blocks=SCREENED, title="Renamed")
    endings = [
        pass_and_complete(from_prolific(client, "ann")),
        fail_the_screener(from_prolific(client, "bob")),
        from_prolific(client, "cyd").finish(declined=True).json(),
    ]
    assert [actions_of(draft)[each["code"]] for each in endings] == [
        ("COMPLETED", {"action": "MANUALLY_REVIEW"}),
        (
            "FIXED_SCREENOUT",
            {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 20, "slots": 4},
        ),
        ("NO_CONSENT", {"action": "REQUEST_RETURN", "return_reason": "Did not consent to take part"}),
    ]
    assert all(each["redirect"].endswith(f"cc={each['code']}") for each in endings)
    assert [row.code for row in roster(study)] == [each["code"] for each in endings]
    assert "gives DONE" in str(cautions(load_study(recruitment=PROLIFIC, blocks=SCREENED)))


def test_the_command_follows_the_study_file(florp, load_study, prolific):
    heard = MAIN | {
        "show": {"audio": "a.wav"},
        "items": "fillers.csv",
        "fillers": None,
        "lists": {"design": "split", "count": 2},
    }
    recruitment = PROLIFIC | {"signed_url": True, "lists_per_person": 2}
    load_study(
        {"a.wav": sound(0.1, 1)}, recruitment=recruitment, blocks=[heard], max_participants=3, open=False
    )
    status, out, err = florp("prolific", "small", "--reward", "2", "--project", "project1")
    [draft] = prolific.drafts.values()
    assert status == 0 and out.strip().endswith(draft["id"]) and "florp open small" in err
    assert list(actions_of(draft)) == ["DONE", "SCREENED", "DECLINED"]
    assert actions_of(draft)["SCREENED"] == ("SCREENED_OUT", {"action": "MANUALLY_REVIEW"})
    assert (draft["total_available_places"], draft["estimated_completion_time"], draft["reward"]) == (
        3,
        1,
        200,
    )
    assert draft["is_external_study_url_secure"] and draft["peripheral_requirements"] == ["audio"]
    assert draft["submissions_config"] == {"max_submissions_per_participant": 2}


@pytest.mark.parametrize(("mishap", "made"), [(HANG_UP, 1), ((502, "<html>"), 0), ((201, "{"), 0)])
def test_no_lost_reply_or_second_press_makes_two_drafts(florp, load_study, prolific, mishap, made):
    load_study(recruitment=BARE)
    prolific.drafts = {f"other{n}": {"id": f"other{n}", "internal_name": None} for n in range(4)}
    prolific.mishaps = [mishap]
    assert "Try again" in florp("prolific", "small", "--reward", "1")[2] and len(prolific.drafts) == 4 + made
    prolific.mishaps = [(200, "<html>")]
    assert florp("prolific", "small", "--reward", "1")[0] == 1
    links = {florp("prolific", "small", "--reward", "1")[1] for _ in range(2)}
    *others, ours = prolific.drafts.values()
    assert len(others) == 4 and [each.strip().split("/")[-1] for each in links] == [ours["id"]]

    del prolific.drafts[ours["id"]]
    assert "Made the draft" in florp("prolific", "small", "--reward", "1")[2]
    assert actions_of(list(prolific.drafts.values())[-1]) == actions_of(ours)
    ProlificDraft.objects.update(asked_at=timezone.now())
    assert "just now" in florp("prolific", "small", "--reward", "1")[2]


@pytest.mark.parametrize(
    ("recruitment", "offer", "words"),
    [
        ({}, {}, "does not recruit on Prolific"),
        (BARE | {"study_id": "study1"}, {}, "on Prolific already"),
        (PROLIFIC | {"declined_code": "DONE"}, {}, "same code"),
        (BARE, {"reward": "1,500"}, "not an amount"),
        (BARE, {"screen_out_reward": "1.50"}, "must be below"),
        (BARE, {"project": "mistyped"}, "no such project"),
    ],
)
def test_a_refusal_leaves_no_draft_and_no_codes(
    admin_client, load_study, prolific, recruitment, offer, words
):
    load_study(recruitment=recruitment, blocks=SCREENED)
    reply = admin_client.post(BUTTON, OFFER | offer)
    assert reply.status_code == 400 and words in reply.text
    assert not prolific.drafts and not ProlificDraft.objects.exists()


def test_no_draft_gets_a_link_that_only_this_computer_can_open(florp, load_study, settings, member):
    load_study(recruitment=BARE)
    assert member(Study.objects.get(), "owner").post(BUTTON, OFFER).status_code == 403
    settings.FLORP_URL = "http://127.0.0.1:8000"
    assert "this computer only" in florp("prolific", "small", "--reward", "1")[2]
