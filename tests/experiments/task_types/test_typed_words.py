"""The tasks hsp and reading, from the study file to the analyses."""

from collections import Counter

import pytest

import florp
from analysis.errors import FlorpError
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.judgments.filtered_export import export_judgments
from experiments.operations.judgments.table import judgments_frame
from experiments.operations.study_design import design_of
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.build.design import read_design
from experiments.task_types.base import BadItem, BadResponse
from experiments.task_types.hsp import Hsp
from tests.paths import SHARED, needs_shared
from tests.studies import Person, write_study

OPTIONS = {"text": "{sentence}", "placeholder": "{shown}", "answer": "truth", "memory": "recall"}
TASK = Hsp(**OPTIONS)
CELLS = {"sentence": "I ___ it didn't rain.", "shown": "florped", "truth": "knew", "recall": "rain|did|moon"}
FILES = {
    "items.csv": "sentence,shown,truth,recall\n"
    "I ___ it rained.,florped,knew,rained|sun|moon\nWe ___ so.,florp,hope,\n",
    "read.csv": "sentence,recall\nI blick tea.,tea|jam\nWe blick.,\n",
    "checks.csv": "sentence,accept,recall\nType ___ as blue.,blue,Type|cat\n",
}
WORDS = {"name": "main", "task": "hsp", "options": OPTIONS, "items": "items.csv", "order": {"fixed": True}}
READING = WORDS | {"name": "training", "task": "reading", "items": "read.csv"}
READING |= {"options": {"text": "{sentence}", "memory": "recall"}}


def responder(word, remembers):
    def respond(step):
        if "memory" not in step:
            return word if step["task"] == "hsp" else True
        chosen = next(each for each in step["memory"] if (each in step["text"]) == remembers)
        return {"memory": chosen} | ({"word": word} if step["task"] == "hsp" else {})

    return respond


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"options": OPTIONS | {name: "___ { Truth }"}}
            for name in ("text", "placeholder", "prompt", "memory_prompt")
        ),
        {"options": OPTIONS | {"memory": "truth"}},
        {"follow_up": {"task": "likert", "options": {"text": "It was {truth}."}}},
        {"follow_up": {"task": "forced_choice", "options": {"choices": ["shown", "truth"]}}},
    ],
)
def test_nothing_may_show_the_answer(tmp_path, change):
    with pytest.raises(FlorpError, match="would send the answers in 'truth' to the browser"):
        read_design(write_study(tmp_path, FILES, blocks=[WORDS | change]))


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"sentence": "I knew."}, "no blanks"),
        ({"sentence": "___ ___"}, "2 blanks"),
        ({"recall": "rain|rain"}, "2 to 26 different"),
        ({"recall": "|did|moon"}, "from the sentence first"),
    ],
)
def test_a_row_that_makes_no_trial_is_refused(cells, words):
    with pytest.raises(BadItem, match=words):
        TASK.check_item(CELLS | cells)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({}, ""),
        ({"sentence": "明日は___と思う。", "recall": "明日|猫"}, ""),
        ({"recall": "rain|Knew"}, "'Knew' is the true word"),
        ({"recall": "rai|sun"}, "'rai', counts as right but is not"),
        ({"recall": "rain|it"}, "'it' counts as wrong"),
        ({"shown": "knew"}, "placeholder is the true word"),
    ],
)
def test_a_doubtful_row_gets_one_warning(cells, words):
    assert [words in each for each in TASK.item_warnings(CELLS | cells)] == [True] * bool(words)


@pytest.mark.parametrize(
    "response",
    [
        *("knew", {"word": "knew"}, {"word": "knew", "memory": "sun"}),
        *({"word": word, "memory": "rain"} for word in (" ", 5, None, "a" * 10_001)),
    ],
)
def test_half_an_answer_is_refused(response):
    with pytest.raises(BadResponse):
        TASK.judge(CELLS, (), response)


def test_memory_excludes_and_an_export_imports_again(load_study, client, exported, tmp_path):
    keys = {"blocks": [READING, WORDS | {"checks": "checks.csv"}], "participants_per_list": 5}
    study = load_study(
        FILES, validation=[{"rule": "checks", "question": "memory", "min_accuracy": 0.8}], **keys
    )
    Person(client).complete(responder(" Knew", True))
    Person(client).complete(responder("BLUE ", False))
    validate_if_due(type(study).objects.get())
    rows = exported(study)
    assert {(row["participation"], row["excluded"]) for row in rows} == {("1", "0"), ("2", "1")}
    assert [(row["response"], row["correct"]) for row in rows if row["kind"] == "check"] == [
        *((" Knew", "0"), ("Type", "1"), ("BLUE ", "1"), ("cat", "0"))
    ]

    copy = load_study(FILES, slug="copy", **keys)
    header, *lines = b"".join(export_judgments(study, "csv")).decode().splitlines()
    (tmp_path / "all.csv").write_text("\n".join([header, *reversed(lines)]))
    import_file(copy, tmp_path / "all.csv", ImportOptions(keep_names=True))
    names = (
        "participant",
        "position",
        "stimulus",
        "question",
        "response",
        "option",
        "response_position",
        "correct",
    )
    # Reading a table drops the spaces around a short cell.
    assert sorted([row[name] for name in names] for row in exported(copy)) == sorted(
        [row[name].strip() for name in names] for row in rows
    )


def test_an_imported_memory_row_keeps_a_time_of_its_own_but_not_a_repeat(load_study, exported, tmp_path):
    block = {"name": "main", "task": "reading", "items": "r.csv", "options": {"text": "{s}", "memory": "m"}}
    study = load_study({"r.csv": "s,m\nThe kettle broke.,kettle|pocket\n"}, blocks=[block])
    rows = "a,1,,,900\na,1,memory,kettle,400\nb,1,memory,pocket,700\nb,1,,,700\n"
    (tmp_path / "old.csv").write_text(f"participant,item,question,response,rt_ms\n{rows}")
    import_file(study, tmp_path / "old.csv", ImportOptions())
    assert [row["rt_ms"] for row in exported(study)] == ["900.0", "400.0", "700.0", ""]


def test_simulated_people_vary_and_their_memory_is_analysed_apart(load_study):
    study = load_study(FILES, blocks=[READING, WORDS])
    simulate(study, 40)
    table = judgments_frame(study, ["simulated"])
    past = Counter(table.query("truth == 'knew' and question.isna()")["response"])
    assert len(past) > 2 and not {"think", "thinks", "thinking", "say", "want"} & set(past)
    overview = florp.analyze("describe", table).tables["overview"].fillna({"question": ""})
    assert list(zip(overview["block"], overview["question"], strict=True)) == [
        *(("main", ""), ("training", "memory"), ("main", "memory"))
    ]
    assert overview["accuracy"][1:].min() > 0.85
    rule = {"rule": "accuracy_model", "question": "memory"}
    assert "'memory' questions" in florp.analyze("validation", table, rules=[rule]).paragraph
    assert [(each.question, each.scale.typed) for each in design_of(study).questions] == [
        *(("memory", False), ("", True), ("memory", False))
    ]


@needs_shared
def test_white_s_lists_each_hold_every_condition_once():
    design = read_design(SHARED / "studies/white-hsp")
    assert len(design.lists) == 20
    for ((_, numbers),) in design.lists:
        cells = [design.stimuli[number].cells for number in numbers]
        assert len({(each["verb"], each["context"], each["lexical"]) for each in cells}) == len(cells) == 40
    assert any("row 609: the memory option 'want' is the true word" in each for each in design.warnings)
