import pytest

from experiments.models.participation import Answer
from experiments.operations.model_respondents.grid import Grid
from experiments.operations.model_respondents.request import RequestedRuns
from experiments.operations.refusals import Refusal
from experiments.spec.build.design import read_design
from tests.studies import Person, write_study


def test_a_simulation_past_ten_million_judgments_is_refused_before_it_begins(florp, stored, load_study):
    load_study({"fillers.csv": "sentence\n" + "".join(f"Filler {n}.\n" for n in range(97))})
    status, _, message = florp("simulate", "small", "--participants", 100_000)
    assert status == 1 and "10,100,000 judgments, and the limit is 10,000,000" in message
    assert not Answer.objects.exists()


@pytest.mark.slow
def test_a_full_study_takes_no_import_or_model_but_loses_no_persons_answer(
    florp, stored, load_study, client, tmp_path, monkeypatch
):
    study = load_study()
    Person(client).complete()
    florp("export", "small", "--out", tmp_path / "theirs.csv")
    monkeypatch.setattr("experiments.operations.size_limit.MAX_JUDGMENTS", 11)
    status, _, message = florp("import", "small", tmp_path / "theirs.csv")
    assert status == 1 and "12 judgments" in message and study.participations.count() == 1
    with pytest.raises(Refusal, match="the limit is 11"):
        Grid(study, RequestedRuns(models=["trigram"]), training="Some words.")
    assert Person(client).complete()["status"] == "completed" and Answer.objects.count() == 12


def test_quotas_past_the_limit_are_warned_of(tmp_path):
    warnings = read_design(write_study(tmp_path, participants_per_list=1_000_000)).warnings
    assert any("12,000,000 judgments" in warning for warning in warnings)
