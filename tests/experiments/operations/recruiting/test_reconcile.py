"""`florp reconcile` and `florp recruits`."""

import pytest

from experiments.operations.validation.verdicts import decide
from tests.deployment import read_csv
from tests.experiments.operations.recruiting.recruiters import (
    PROLIFIC,
    SCREENED,
    fail_the_screener,
    from_prolific,
    pass_and_complete,
)
from tests.studies import Person

DOINGS = {
    "finishes": pass_and_complete,
    "screened": fail_the_screener,
    "stops": lambda person: person.answer((2, {"native": "yes"})),
    "looks": lambda person: None,
}
# What a person does here, then their status and code on Prolific, then the finding.
CASES = [
    ("finishes", "AWAITING REVIEW", "done ", "ok"),
    ("finishes", "APPROVED", "NOCODE", "finished_no_code"),
    ("finishes", "AWAITING REVIEW", "GUESS", "wrong_code"),
    ("finishes", "TIMED-OUT", None, "finished_timed_out"),
    ("finishes", "ACTIVE", None, "finished_not_submitted"),
    ("finishes", "REJECTED", "DONE", "finished_rejected"),
    ("finishes", "RETURNED", None, "finished_returned"),
    ("finishes", None, None, "not_on_prolific"),
    ("screened", "SCREENED OUT", "SCREENED", "ok"),
    ("screened", "AWAITING REVIEW", "DONE", "wrong_code"),
    ("stops", "AWAITING REVIEW", "DONE", "claimed_unfinished"),
    ("stops", "ACTIVE", None, "under_way"),
    ("stops", "RETURNED", None, "left"),
    ("looks", "AWAITING REVIEW", "NOCODE", "claimed_no_data"),
    (None, "AWAITING REVIEW", "DONE", "claimed_no_data"),
    (None, "TIMED-OUT", None, "left"),
]


@pytest.fixture
def study(load_study, prolific):
    return load_study(recruitment=PROLIFIC, blocks=SCREENED, participants_per_list=20)


def download(prolific, path, header="Submission id,Participant id,Status,Completion code,Age"):
    rows = [",".join(cell or "" for cell in each.values()) + ",30" for each in prolific.submissions.values()]
    path.write_text("\n".join([header, *rows, ""]))
    return path


def test_the_api_and_the_downloaded_file_give_the_same_findings(client, study, prolific, florp, tmp_path):
    for number, (doing, status, code, _) in enumerate(CASES):
        if doing:
            DOINGS[doing](from_prolific(client, f"p{number}"))
        if status:
            prolific.note(f"p{number}", status, code)
    prolific.note("p0", "AWAITING REVIEW", "DONE", submission="again")
    Person(client)

    status, out, err = florp("reconcile", "small")
    expected = {f"s-p{number}": case[-1] for number, case in enumerate(CASES)}
    rows = read_csv(out)
    assert (status, len(rows)) == (0, len(CASES) + 2)
    assert {row["submission_id"]: row["finding"] for row in rows} == expected | {
        "again": "claimed_twice",
        "": "no_id",
    }
    assert (rows[0]["finding"], rows[-1]["finding"]) == ("claimed_no_data", "ok")
    assert "2 claimed_no_data" in err

    file = download(prolific, tmp_path / "export.csv")
    assert florp("reconcile", "small", file)[1] == out
    saved_again = file.read_text().replace(",", ";").replace("TIMED-OUT", "Timed out").replace(" id", " ID")
    file.write_text(saved_again, encoding="utf-16")
    assert florp("reconcile", "small", file)[1] == out
    download(prolific, file, "session_id,participant_id,status,entered_code,age")
    assert florp("reconcile", "small", file)[1] == out


def test_places_are_given_back_only_on_request(client, study, prolific, florp, tmp_path):
    person = from_prolific(client, "ann")
    pass_and_complete(person)
    prolific.note("ann", "RETURNED")
    file = download(prolific, tmp_path / "export.csv")
    assert "add --apply" in florp("reconcile", "small", file)[2]
    assert person.row.status == "completed"
    _, out, err = florp("reconcile", "small", file, "--apply")
    assert [(row["finding"], row["status"]) for row in read_csv(out)] == [("finished_returned", "returned")]
    assert "--apply" not in err


def test_each_failure_says_what_to_do(client, study, load_study, prolific, florp, settings, tmp_path):
    def failure(*arguments):
        status, out, err = florp("reconcile", *arguments)
        assert (status, out) == (1, "")
        return err

    assert "as `study_id`" in failure("small")
    from_prolific(client, "ann")
    for name in "abcd":
        prolific.note(name, "ACTIVE")
    prolific.mishaps = [None, (503, "")]
    assert "error 503" in failure("small")
    assert "no column 'Submission id'" in failure(
        "small", download(prolific, tmp_path / "x.csv", "a,b,c,d,e")
    )
    assert "cannot be read" in failure("small", tmp_path / "missing.csv")
    settings.FLORP_PROLIFIC_TOKEN = ""
    assert "florp reconcile small FILE" in failure("small")
    load_study(slug="plain")
    assert "florp recruits plain" in failure("plain")


def test_the_table_for_paying_joins_pseudonyms_to_ids_and_ignores_exclusion(client, study, florp):
    assert florp("recruits", "small")[1].startswith("participant,participation,platform,recruiter_id,")
    pass_and_complete(from_prolific(client, "ann"))
    fail_the_screener(from_prolific(client, "=1+1"))
    Person(client).fall_silent(10_000)
    out = florp("recruits", "small")[1]
    assert [
        (row["participant"], row["recruiter_id"], row["status"], row["code"]) for row in read_csv(out)
    ] == [
        ("P0001", "ann", "completed", "DONE"),
        ("P0002", "'=1+1", "screened_out", "SCREENED"),
        ("P0003", "", "abandoned", ""),
    ]
    decide(study, 1, excluded=True, reason="Careless.")
    assert florp("recruits", "small")[1] == out
