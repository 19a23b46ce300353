"""Who resumes, who starts afresh and who is turned away."""

import pytest

import florp
from analysis.errors import FlorpError
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.validation.verdicts import validate_if_due
from tests.experiments.operations.recruiting.recruiters import (
    ONE_PLACE,
    PROLIFIC,
    SCREENED,
    fail_the_screener,
    from_prolific,
    pass_and_complete,
)
from tests.studies import Person, write_study


@pytest.mark.parametrize(
    ("recruitment", "parameter"),
    [
        (PROLIFIC, "PROLIFIC_PID"),
        (PROLIFIC, "prolific_pid"),
        (PROLIFIC | {"id_parameter": "pid"}, "pid"),
        ({"platform": "connect"}, "participantId"),
        ({"id_parameter": "who"}, "who"),
    ],
)
def test_the_same_id_resumes_in_another_browser(client, load_study, exported, recruitment, parameter):
    study = load_study(recruitment=recruitment)
    first = Person(client, params={parameter: "5f0c-ann"}, key="phone")
    first.answer((1, 4))
    again = Person(client, params={parameter: " 5f0c-ann "}, key="laptop")
    assert (again.token, again.state["answered"]) == (first.token, [1])
    assert Person(client, params={parameter: "5f0c-bob"}).token not in (None, first.token)
    assert len(exported(study)) == 1
    assert "5f0c" not in str(exported(study))


def test_what_a_recruiter_left_unfilled_is_no_id(client, load_study):
    load_study(recruitment=PROLIFIC, participants_per_list=50)
    blanks = ["", " ", "{{%PROLIFIC_PID%}}", "%7B%7B%25PROLIFIC_PID%25%7D%7D", "%SURVEY_CODE%"]
    blanks += ["%25SURVEY_CODE%25", "${e://Field/id}", "[id]", "<id>", "undefined", "PROLIFIC_PID"]
    tokens = {Person(client, params={"PROLIFIC_PID": each}).token for each in blanks * 2}
    assert len(tokens - {None}) == 2 * len(blanks)
    assert not Recruit.objects.exists()


def test_a_plain_link_keeps_no_id_that_it_was_not_asked_to(client, load_study):
    load_study()
    assert from_prolific(client, "ann").token != from_prolific(client, "ann").token
    assert not Recruit.objects.exists()


def test_an_id_can_be_required_but_not_endless(client, load_study):
    load_study(recruitment=PROLIFIC | {"require_id": True})
    assert Person(client, params={"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}).refusal == "no_id"
    assert from_prolific(client, "a" * 201).reply.status_code == 400
    assert from_prolific(client, "ann").token


def test_unfinished_work_moves_to_a_new_submission(client, load_study):
    load_study(recruitment=PROLIFIC)
    first = from_prolific(client, "ann", "old")
    assert from_prolific(client, "ann", "new").token == first.token
    first.complete()
    assert from_prolific(client, "ann", "newer").token == first.token
    assert Recruit.objects.get().submission_id == "new"


@pytest.mark.parametrize(
    "recruitment", [{"platform": "sona"}, {"id_parameter": "survey_code", "guessable_ids": True}]
)
def test_a_guessable_id_unlocks_nothing_without_its_key(client, load_study, recruitment):
    load_study(recruitment=recruitment)
    Person(client)
    params = {"survey_code": "4711"}
    owner = Person(client, params=params, key="owner")
    owner.answer((1, 4))
    for key in ("stranger", None):
        other = Person(client, params=params, key=key)
        assert other.state["answered"] == []
        assert owner.token not in other.reply.text
        assert other.row.participant == owner.row.participant
        assert other.row.stimulus_list == owner.row.stimulus_list
    assert Person(client, params=params, key="owner").state["answered"] == [1]
    owner.complete()
    late = Person(client, params=params, key="late")
    assert (late.refusal, late.token) == ("already_took_part", None)


def test_a_list_that_one_person_finished_in_two_browsers_counts_once(client, load_study):
    study = load_study(recruitment={"platform": "sona"})
    phone, laptop = (Person(client, params={"survey_code": "4711"}, key=key) for key in ("phone", "laptop"))
    for each in (laptop, phone):
        each.complete()
        validate_if_due(study)
    assert not laptop.row.excluded and "had already taken this list" in phone.row.exclusion_reason
    assert florp.analyze("describe", "small").summary["judgments"] == 4


def test_a_student_who_changes_device_does_not_wait_for_their_own_place(client, load_study):
    load_study(recruitment={"platform": "sona"}, **ONE_PLACE)
    phone = Person(client, params={"survey_code": "4711"}, key="phone")
    assert Person(client, params={"survey_code": "4711"}, key="laptop").token
    assert not phone.row.holding


def test_another_browser_gives_no_second_try_at_a_screener(client, load_study):
    load_study(recruitment={"platform": "sona"}, blocks=SCREENED)
    fail_the_screener(Person(client, params={"survey_code": "4711"}, key="one"))
    assert Person(client, params={"survey_code": "4711"}, key="two").refusal == "already_took_part"


def test_whoever_saw_an_earlier_studys_trials_is_refused(client, load_study):
    load_study(slug="pilot", recruitment=PROLIFIC, blocks=SCREENED, participants_per_list=9)
    load_study(slug="unrelated", recruitment=PROLIFIC)
    names = ["finished", "stopped", "looked", "declined", "screened"]
    pilot = {name: from_prolific(client, name, slug="pilot") for name in names}
    pass_and_complete(pilot["finished"])
    pilot["stopped"].answer((2, {"native": "yes"}), (3, 5))
    pilot["declined"].finish(declined=True)
    fail_the_screener(pilot["screened"])
    from_prolific(client, "elsewhere", slug="unrelated").complete()

    study = load_study(recruitment=PROLIFIC | {"exclude_studies": "pilot"}, participants_per_list=9)
    refusals = {name: from_prolific(client, name).refusal for name in [*names, "elsewhere"]}
    assert {name: code for name, code in refusals.items() if code} == {
        "finished": "took_earlier_study",
        "stopped": "took_earlier_study",
    }
    assert study.participations.count() == 4


def test_a_survey_code_is_nobodys_id_in_another_study(client, load_study, florp, tmp_path):
    load_study(slug="pool", recruitment={"platform": "sona"})
    Person(client, "pool", params={"survey_code": "12"}).complete()
    folder = write_study(tmp_path / "next", recruitment={"id_parameter": "id", "exclude_studies": ["pool"]})
    assert "'pool' keeps no lasting ids" in florp("load", folder, "--open")[2]
    assert Person(client, params={"id": "12"}).token


def test_a_misspelt_earlier_study_stops_the_load(load_study):
    load_study(slug="pilot")
    with pytest.raises(FlorpError, match=r"exclude_studies: .* 'pilto'. Did you mean 'pilot'"):
        load_study(recruitment=PROLIFIC | {"exclude_studies": ["pilto"]})
    assert Study.objects.get().slug == "pilot"
