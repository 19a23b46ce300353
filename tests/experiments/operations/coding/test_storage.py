import csv
import io
import json

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.base import Context
from analysis.coding.codes import NAMES, Code
from analysis.errors import FlorpError
from analysis.rows.rows_to_analyse import Selection
from experiments.models.participation import Answer
from experiments.operations.coding.confirming import SentCoding, accept_suggestions, confirm
from experiments.operations.coding.sheets import codings_csv, import_codings
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.judgments.filtered_export import export_judgments
from experiments.operations.judgments.typed_answers import codes_of, count_uncoded, tally_of
from experiments.operations.results.analysing import analyze_study
from experiments.operations.results.stored import DataVersion
from tests.deployment import read_csv
from tests.experiments.operations.coding.typed_study import take

API = "/api/v1/studies/small/codings"


def verb(response, lemma, revision=0, corrected=""):
    return SentCoding(response, corrected, lemma, False, False, revision)


def sheet_rows(study):
    return {row["response"]: row for row in read_csv(codings_csv(study).decode())}


def saved(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(next(iter(rows.values()))), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows.values())
    return text.getvalue().encode(encoding)


def log_of(study):
    return [
        each for each in study.changes.order_by("pk").values_list("by", "description") if "oding" in each[1]
    ]


def test_each_distinct_answer_counts_once_commonest_first(study, client):
    once = dict.fromkeys(["=1+1", "florped", "saw", "the", "thnik"], 1)
    assert list(tally_of(study).counts.items()) == [("think", 3), ("told", 2), ("want", 2), *once.items()]
    take(client, ["café", "cafe\u0301", "saw"])
    assert tally_of(study).counts["café"] == 2 and count_uncoded(study) == 9


def test_simulated_answers_are_coded_only_until_someone_finishes(typed_study, client):
    study = typed_study([])
    simulate(study, 2, seed=1)
    assert tally_of(study).total == 6
    take(client, ["a", "b", "c"])
    assert list(tally_of(study).counts) == ["a", "b", "c"] and tally_of(study, ["simulated"]).total == 6


def test_exports_gain_four_columns_and_answers_stay_as_typed(study, exported):
    answers = list(Answer.objects.values())
    assert {row[name] for row in exported(study) for name in NAMES} == {""}
    confirm(study, [verb("THINK", "think"), verb("thnik", "Think ", corrected="think")])
    confirm(study, [SentCoding("=1+1", "", "", True, False, 0), SentCoding("the", "", "", False, True, 0)])
    rows = {row["response"]: [row[name] for name in NAMES] for row in exported(study)}
    assert rows[" Think "] == rows["thnik"] == ["think", "think", "0", "0"]
    assert (rows["'=1+1"], rows["the"]) == (["'=1+1", "", "1", "0"], ["the", "", "0", "1"])
    assert rows["told"] == rows["story"] == [""] * 4
    assert {row["item_nonword"] for row in exported(study)} == {"dax", ""}
    assert list(Answer.objects.values()) == answers
    readers = {
        "parquet": pd.read_parquet,
        "xlsx": pd.read_excel,
        "jsonl": lambda f: pd.read_json(f, lines=True),
    }
    for format, read in readers.items():
        table = read(io.BytesIO(b"".join(export_judgments(study, format))))
        assert list(table["response_corrected"][table["nonword"] == 1]) == ["=1+1"]


def test_a_choice_that_spells_a_coded_answer_is_not_coded(typed_study, exported):
    study = typed_study([("story", "told", "want")])
    accept_suggestions(study)
    assert {row["question"]: row["nonword"] for row in exported(study, where={"response": ["story"]})} == {
        "": "0",
        "memory": "",
    }


def test_other_studies_have_no_such_columns(load_study, florp):
    assert b"nonverb" not in b"".join(export_judgments(load_study(), "csv"))
    assert "nothing to code" in florp("code", "small")[2]


def test_a_coder_who_did_not_see_a_coding_cannot_replace_it(study):
    confirm(study, [verb("saw", "see")], by="ana")
    clash = confirm(study, [verb("saw", "saw"), verb("told", "tell"), verb("never given", "give")], by="ben")
    assert [(each.by, each.lemma) for each in clash.conflicts] == [("ana", "see")]
    assert ([each.answer for each in clash.saved], clash.unknown) == (["told"], ["never given"])
    assert confirm(study, [verb("saw", "see")], by="ben").saved[0].by == "ana"
    assert confirm(study, [verb("saw", "saw", revision=1)], by="ben").saved[0].revision == 2
    assert codes_of(study)["saw"] == Code("saw", "saw")
    assert log_of(study) == [
        ("ana", "Confirmed 1 coding."),
        ("ben", "Confirmed 2 codings, of which 1 changed an earlier one."),
    ]
    codings_csv(study)
    confirm(study, [verb("want", "want")], by="ben")
    assert log_of(study)[-1] == ("ben", "Confirmed 1 coding.")


def test_a_change_makes_results_stale_and_queues_them(study):
    bases = [DataVersion.of(study).data]
    for revision, lemma in enumerate(["see", "saw"]):
        study.jobs.all().delete()
        confirm(study, [verb("saw", lemma, revision)])
        assert list(study.jobs.values_list("kind", flat=True)) == ["validation"]
        bases.append(DataVersion.of(study).data)
    assert len(set(bases)) == 3


def test_accepting_leaves_codings_alone_and_is_on_record(study):
    confirm(study, [verb("told", "toll")])
    assert accept_suggestions(study, plain_only=True, by="ana") == 2
    assert (count_uncoded(study), accept_suggestions(study), count_uncoded(study)) == (5, 5, 0)
    codes = codes_of(study)
    assert (codes["told"].lemma, codes["thnik"], codes["florped"].nonword) == (
        "toll",
        Code("think", "think"),
        True,
    )
    assert study.codings.filter(how="accepted").count() == 7
    assert ("ana", "Accepted 2 plain suggestions for coding, unread.") in log_of(study)


def test_withdrawing_erases_the_codings_of_what_only_that_person_gave(typed_study):
    study = typed_study([("think", "told", "want"), ("think", "My name is Ada", "want")])
    accept_suggestions(study)
    sheet, person = codings_csv(study), study.people[1].row
    withdraw(study, person.number, confirm=person.participant)
    assert set(codes_of(study)) == {"think", "told", "want"}
    assert "Passed over 1 row" in import_codings(study, sheet, "old.csv").warnings[0]
    assert "ada" not in json.dumps([list(codes_of(study)), log_of(study)]).lower()


def test_a_sheet_comes_back_as_a_spreadsheet_saves_it(study):
    rows = sheet_rows(study)
    assert [rows["thnik"][key] for key in ("count", "response_corrected", "state")] == [
        "1",
        "think",
        "suggested",
    ]
    rows["saw"]["response_lemma"] = "Saw"
    rows["the"] |= {"nonword": "TRUE", "nonverb": ""}
    rows["want"] |= dict.fromkeys(NAMES, "")
    confirm(study, [verb("told", "toll")], by="ben")
    outcome = import_codings(study, saved(rows, ";", "utf-16"), "codes.csv", by="ana")
    assert str(outcome) == "Imported 2 codings, and accepted 4 suggestions left unedited."
    codes = codes_of(study)
    assert (codes["saw"].lemma, codes["the"].nonword, codes["told"].lemma) == ("saw", True, "toll")
    assert codes["=1+1"] == Code("=1+1", nonword=True) and "want" not in codes
    rows["saw"]["response_lemma"] = "seesaw"
    assert import_codings(study, saved(rows), "codes.csv", by="ana").changed == 1
    assert import_codings(study, codings_csv(study), "codes.csv").imported == 0


def test_a_sheet_typed_by_hand_has_looser_headers_and_apostrophes(typed_study):
    study = typed_study([("don’t", "thnik", "zzz"), ("don't", "thnik", "zzz")])
    sheet = "Response,Response Corrected,response.lemma,Non-word,non verb\n"
    sheet += "don’t,,do\nthnik,think,think\nzzz,,,x\n"
    assert not import_codings(study, sheet.encode(), "mine.csv").warnings
    assert codes_of(study) == {
        "don't": Code("don't", "do"),
        "thnik": Code("think", "think"),
        "zzz": Code("zzz", nonword=True),
    }


@pytest.mark.parametrize(
    ("change", "fault", "code"),
    [
        ({"nonword": "maybe"}, "row 7 ('saw'): 'nonword' holds 'maybe'", "bad_mark"),
        ({"nonverb": "1"}, "row 7 ('saw'): it has a lemma, but is marked as a nonverb", "lemma_and_mark"),
        ({"response_lemma": ""}, "row 7 ('saw'): it has no lemma", "no_lemma"),
        ({"response": "Told"}, "row 7 ('told'): row 3 codes this answer differently", "coded_twice"),
        ({"response_lemma": "sew"}, "row 7 ('saw'): ben has coded this differently since", "coded_since"),
    ],
)
def test_a_fault_names_its_row_and_nothing_is_stored(study, change, fault, code):
    rows = sheet_rows(study)
    rows["saw"] |= change
    confirm(study, [verb("saw", "saw")], by="ben")
    with pytest.raises(FlorpError) as error:
        import_codings(study, saved(rows), "codes.csv")
    assert f"codes.csv, {fault}" in str(error.value) and list(codes_of(study)) == ["saw"]
    assert error.value.message.code == code


def test_imported_judgments_bring_their_codings(study, typed_study, tmp_path):
    accept_suggestions(study)
    (file := tmp_path / "judgments.csv").write_bytes(b"".join(export_judgments(study, "csv", exact=True)))
    import_file(copy := typed_study([], slug="copy"), file, ImportOptions())
    assert codes_of(copy) == codes_of(study)
    file.write_text(
        "participant,item,response,response_corrected,nonword,response_lemma\n"
        "a,1,knwo,know,,know\na,2,blue,blue,,\na,3,zzz,zzz,hand_coded,\nb,1,saw,saw,,saw\n"
    )
    assert "Kept 1 coding" in " ".join(import_file(copy, file, ImportOptions()).warnings)
    assert [codes_of(copy)[each] for each in ("knwo", "blue", "zzz", "saw")] == [
        Code("know", "know"),
        Code("blue", nonverb=True),
        Code("zzz", nonword=True),
        Code("saw", "see"),
    ]


def test_the_analysis_of_a_study_makes_the_suggestions_of_its_sheet(typed_study):
    study = typed_study([("daxes", "told", "want"), ("think", "saw", "wnat")])
    confirm(study, [verb("saw", "saw"), verb("told", "tell")])
    result = analyze_study(study, "coding", {}, selection=Selection(), context=Context())
    table = dict(result.files())["codings.csv"]
    assert result.summary["lemma_precision"] == 0.5
    assert [row["reason"] for row in read_csv(table.decode())] == [
        row["reason"] for row in sheet_rows(study).values()
    ]
    assert import_codings(study, table, "codings.csv").accepted == 4 and codes_of(study)["daxes"].nonword


def test_the_command(study, typed_study, florp, tmp_path):
    status, out, err = florp("code", "small")
    assert (status, err) == (0, "Coded: 0 of 8 distinct answers.\n") and "\nthink,3,think,think,0,0," in out
    (tmp_path / "mine.csv").write_text("Response,Response_Lemma\nsaw,saw\n")
    status, out, err = florp("code", "small", "--import", tmp_path / "mine.csv", "--accept")
    assert (status, out) == (0, "") and "Imported 1 coding.\nAccepted 7 suggestions" in err
    typed_study(slug="german", language="de")
    assert (
        "English only" in florp("code", "german", "--accept")[2] and study.codings.model.objects.count() == 8
    )


def test_the_rest_api(study, researcher):
    def post(path, body):
        return researcher.post(API + path, body, content_type="application/json")

    first = researcher.get(f"{API}?page_size=1").json()
    assert (first["count"], first["answers"][0]["suggestion"]["plain"]) == (8, True)
    assert first["answers"][0]["sentences"] == ["I ___ that the daxes left."]
    assert "has no lemma" in post("", {"codings": [{"response": "saw"}]}).json()["detail"]
    stored = post("", {"codings": [{"response": "thnik", "corrected": "think", "lemma": "think"}]}).json()
    assert stored["saved"]["thnik"]["by"] == "admin" and stored["progress"]["coded"] == 1
    assert post("/accept", {"plain_only": True}).json()["accepted"] == 3
    found = researcher.get(f"{API}?show=coded&search=THINK").json()["answers"]
    assert [row["response"] for row in found] == ["think", "thnik"]
    sheet = SimpleUploadedFile("codes.csv", researcher.get(f"{API}.csv").content)
    assert researcher.post(f"{API}/import", {"file": sheet}).json()["accepted"] == 4
    assert researcher.get(f"{API}?show=uncoded").json()["count"] == 0


def test_only_a_study_with_typed_answers_has_the_tab(study, load_study, admin_client):
    load_study(slug="rated")
    tabs = [
        admin_client.get(f"/admin/studies/{slug}/log/").context["study_tabs"] for slug in ("small", "rated")
    ]
    assert ["Coding" in {tab["label"] for tab in each} for each in tabs] == [True, False]
