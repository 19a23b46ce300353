"""The queue of the most doubtful cases."""

from tests.experiments.operations.annotation.studies import Annotator
from tests.experiments.operations.annotation.test_adjudicating import Adjudicator

# C is often alone, so C's dissent casts less doubt than A's, and three answers cast the most.
SAID = ["xxy", "yyx", "zzx", "xxz", "yyz", "xyz", "yxx", "xxx", "yyy", "zzy"]


def test_the_most_doubtful_come_first_and_deciding_them_skips_none(load_study, researcher, monkeypatch):
    monkeypatch.setattr("experiments.operations.annotation.cases.CASES_AT_ONCE", 3)
    options = {"text": "{sentence}", "labels": ["x", "y", "z"]}
    block = {
        "name": "main",
        "task": "forced_choice",
        "annotation": True,
        "options": options,
        "items": "all.csv",
    }
    items = "sentence\n" + "".join(f"{said}\n" for said in SAID)
    study = load_study({"all.csv": items}, blocks=[block], participants_per_list=3)
    for place, name in enumerate("ABC"):
        person = Annotator(study, name)
        for position, said in enumerate(SAID, 1):
            assert person.says(position, said[place]).status_code == 200
    judge, seen, after = Adjudicator(researcher), [], -1
    while after is not None:
        page = judge.get(f"cases?order=doubt&after={after}").json()
        for case in page["cases"]:
            assert judge.sides_with(case, "A").status_code == 200
        seen, after = seen + page["cases"], page["after"]
    order, doubts = [case["step"]["text"] for case in seen], [case["doubt"] for case in seen]
    assert order[:2] == ["xyz", "yxx"] and sorted(order) == sorted(
        each for each in SAID if len(set(each)) > 1
    )
    assert doubts == sorted(doubts, reverse=True) and judge.cases() == []
