"""The names in an imported file are often recruiter ids, and are kept as private as those."""

from importlib import import_module

import pytest
from django.apps import apps

from experiments.operations.data.withdrawing import withdraw
from experiments.operations.validation.verdicts import decide, validate_if_due
from tests.deployment import read_csv
from tests.experiments.admin.test_people import everything_stored

ANN, BOB = "5f3a9c0d1e2b4a6c8d0e1f23", "Bob Example"
PEOPLE = "/admin/studies/small/people/"


@pytest.fixture
def imports(florp, stored, tmp_path):
    def imports(participations, *flags):
        rows = "".join(f"{name},{label},A plain filler.,3\n" for name, label in participations)
        (tmp_path / "old.csv").write_text(f"participant,participation,sentence,response\n{rows}")
        status, _, err = florp("import", "small", tmp_path / "old.csv", *flags)
        assert status == 0, err

    return imports


def test_each_person_has_one_pseudonym_and_only_those_who_see_ids_have_the_key(
    load_study, imports, exported, member, florp
):
    study = load_study()
    imports([(ANN, 1), (BOB, 2), (ANN, 3)])
    imports([(BOB, 4)])
    decide(study, 1, excluded=True, reason=f"{ANN} wrote to us.")
    assert [row["participant"] for row in exported(study)] == ["I0001", "I0002", "I0001", "I0002"]
    assert exported(study)[0]["exclusion_reason"] == "researcher: I0001 wrote to us."
    key = {row["participant"]: row["recruiter_id"] for row in read_csv(florp("recruits", "small")[1])}
    assert key == {"I0001": ANN, "I0002": BOB}

    analyst, editor = member(study, "analyst"), member(study, "editor")
    assert ANN in editor.get(f"{PEOPLE}1/").text and "I0002" in editor.get(PEOPLE, {"search": BOB}).text
    assert "I0002" not in analyst.get(PEOPLE, {"search": BOB}).text
    for page in (PEOPLE, f"{PEOPLE}1/", "/admin/studies/small/log/"):
        assert ANN not in analyst.get(page, follow=True).text
    link = editor.get(PEOPLE).text.partition('">Download the key')[0].rpartition('"')[2]
    assert ANN in editor.get(link).text and analyst.get(link).status_code == 403


def test_an_import_can_keep_the_names_or_put_them_back(load_study, imports, exported):
    study = load_study()
    imports([(ANN, 1)])
    imports([(ANN, 1), (BOB, 2)], "--keep-names")
    assert [row["participant"] for row in exported(study)] == [ANN, BOB]


def test_a_withdrawal_erases_the_name_and_another_import_does_not_bring_it_back(load_study, imports):
    study = load_study()
    imports([(ANN, 1)])
    withdraw(study, 1, confirm="I0001")
    imports([(ANN, 1)], "--keep-names")
    assert ANN not in everything_stored()


def test_a_reason_in_the_file_gives_away_nobodys_name(load_study, florp, stored, exported, tmp_path):
    study = load_study()
    rows = f"{BOB},A plain filler.,3,1,{BOB} is {ANN}\n{ANN},A plain filler.,3,0,\n"
    (tmp_path / "old.csv").write_text(f"participant,sentence,response,excluded,exclusion_reason\n{rows}")
    assert florp("import", "small", tmp_path / "old.csv")[0] == 0
    validate_if_due(study)
    assert exported(study)[0]["exclusion_reason"].endswith("I0001 is someone")


def test_the_upgrade_takes_the_names_out_of_reasons_too(load_study, imports, exported):
    study = load_study()
    imports([(ANN, 1), (BOB, 2)], "--keep-names")
    decide(study, 2, excluded=True, reason=f"{BOB} is {ANN.upper()}.")
    import_module("experiments.migrations.0007_pseudonyms_for_imported_people").give_pseudonyms(apps, None)
    assert exported(study)[1]["exclusion_reason"] == "researcher: I0002 is I0001."
    assert everything_stored().count(BOB) == 1
