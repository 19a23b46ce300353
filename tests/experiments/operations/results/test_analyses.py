import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import florp
from analysis.results import Result
from experiments.operations.data.simulating import simulate
from experiments.operations.judgments.filtered_export import export_judgments
from experiments.operations.studies.publishing import set_state
from tests.experiments.admin.analysing import run_jobs
from tests.studies import CHECKED, Person


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """The figures have their own tests, and take most of the time."""
    monkeypatch.setattr(Result, "files", lambda result: [("result.json", result.to_json().encode())])


def by_length(step):
    return 7 if "Choose" in step["text"] else 1 + len(step["text"]) % 7


def test_agreement_reruns_as_people_finish_and_tests_wait_for_the_end(client, load_study):
    study = load_study()
    for _ in range(3):
        Person(client).complete(by_length)
    run_jobs()
    assert {each.name for each in study.results.all()} == {"describe", "agreement"}
    first = study.results.get(name="agreement").content
    assert not study.jobs.filter(subject="mixed").exists()
    Person(client).complete(by_length)
    run_jobs()
    second = study.results.get(name="agreement").content
    assert len(second["tables"]["pairs"]) > len(first["tables"]["pairs"])
    assert second["summary"]["median"] == pytest.approx(1)
    assert list(second["tables"]["pairs"][0]) == list(florp.analyze("agreement", "small").tables["pairs"])
    assert study.jobs.filter(subject="mixed").exists()


def test_a_test_asked_for_early_is_interim_and_runs_by_itself_on_closing(load_study):
    study = load_study(analyses=[{"analysis": "describe", "where": {"kind": "filler"}}])
    simulate(study, 20)
    early = florp.analyze("mixed", "small")
    assert early.interim and early.simulated and "interim" in early.warnings[0]
    set_state(study, "closed")
    run_jobs()
    assert {each.name for each in study.results.all()} == {"describe", "describe 2", "agreement", "mixed"}
    assert study.results.get(name="mixed").content["interim"] is False


def test_people_replace_simulated_rows_and_only_the_usable_count(client, load_study):
    study = load_study(**CHECKED, participants_per_list=5)
    simulate(study, 4)
    assert florp.analyze("describe", "small").simulated
    for respond in (by_length, by_length, lambda step: 1):
        Person(client).complete(respond)
    Person(client).answer((1, 4))
    result = florp.analyze("describe", "small")
    assert not result.simulated and result.summary["participants"] == 2
    assert florp.analyze("describe", "small", source="simulated").simulated
    assert list(florp.analyze("validation", "small").tables["excluded"]["participation"]) == ["7"]


def test_a_study_and_its_export_give_the_same_statistics(load_study, tmp_path):
    study = load_study()
    simulate(study, 8)
    (path := tmp_path / "export.csv").write_bytes(
        b"".join(export_judgments(study, "csv", sources=["simulated"]))
    )
    settings = {"measure": "alpha", "level": "ordinal", "where": {"kind": "target"}, "resamples": 0}
    estimates = {florp.analyze("agreement", data, **settings).summary["estimate"] for data in ("small", path)}
    estimates.add(florp.analyze("agreement", pd.read_csv(path), **settings).summary["estimate"])
    assert len(estimates) == 1 and None not in estimates


def test_simulating_is_seeded_balanced_and_holds_no_place(client, load_study, exported):
    studies = [load_study(slug=slug) for slug in ("small", "twin")]
    for study in studies:
        simulate(study, 7)
    first, second = (
        [(r["list"], r["stimulus"], r["response"]) for r in exported(s, sources=["simulated"])]
        for s in studies
    )
    assert first == second and [row[0] for row in first].count("1") == 4 * 6
    assert exported(studies[0]) == [] and Person(client).row.stimulus_list.number == 1


def test_the_api_runs_an_analysis_as_a_job(load_study, researcher):
    simulate(load_study(), 4)

    def ask(**body):
        return researcher.post("/api/v1/studies/small/analyses", body, content_type="application/json")

    assert "Did you mean 'measure'" in ask(analysis="agreement", mesure="alpha").json()["detail"]
    good, bad = (
        ask(analysis="agreement", name="mine", measure="alpha"),
        ask(analysis="agreement", rater="nobody"),
    )
    unwanted = ask(analysis="describe", name="unwanted").json()
    assert (good.status_code, good.json()["state"]) == (202, "queued")
    assert researcher.post(f"/api/v1/jobs/{unwanted['id']}/cancel").json()["state"] == "cancelled"
    run_jobs()
    assert "no column 'nobody'" in researcher.get(f"/api/v1/jobs/{bad.json()['id']}").json()["message"]
    results = {
        each["name"]: each for each in researcher.get("/api/v1/studies/small/analyses").json()["analyses"]
    }
    assert results.keys() == {"describe", "agreement", "mine"}
    file = researcher.get(f"/api/v1/studies/small/analyses/{results['mine']['id']}/result.json")
    assert file.json() == results["mine"]["result"] and file.json()["settings"]["measure"] == "alpha"
    assert [(each["planned"], each["current"]) for each in results.values()].count((True, True)) == 2


def test_the_api_analyses_an_uploaded_table(db, researcher):
    table = SimpleUploadedFile("labels.csv", b"rater,unit,response\na,1,x\nb,1,x\na,2,y\nb,2,x\n")
    upload = researcher.post("/api/v1/uploads", {"file": table}).json()
    assert (upload["rows"], upload["columns"]) == (4, ["rater", "unit", "response"])
    url = f"/api/v1/uploads/{upload['id']}/analyses"
    body = {"analysis": "agreement", "measure": "percent"}
    job = researcher.post(url, body, content_type="application/json").json()
    assert job["result"] is None
    run_jobs()
    job = researcher.get(f"/api/v1/jobs/{job['id']}").json()
    result = f"{url}/{job['result']}"
    assert researcher.get(result).json()["result"]["summary"]["median"] == 0.5
    assert researcher.delete(result).status_code == 204 and researcher.get(url).json()["count"] == 0
