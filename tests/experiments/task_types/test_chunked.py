"""Self-paced reading and the maze, from a table of sentences to their rows."""

import json
import math

import pandas as pd
import pytest

import florp as api
from analysis.errors import FlorpError
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import planned_analyses
from experiments.operations.judgments.table import judgments_frame
from experiments.operations.studies.publishing import load
from experiments.operations.version_content import loaded_list
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from experiments.spec.steps.kinds import steps_about
from experiments.task_types.base import BadItem, BadResponse
from experiments.task_types.maze import Maze
from experiments.task_types.self_paced import SelfPaced
from tests.deployment import read_csv

CELLS = {"sentence": "The [noun: dog] left.", "distractors": "x-x-x ago pencil."}


def step(choice, first=400, last=400):
    return {"choice": choice, "rt_ms": first, "rt_correct_ms": last}


def design(items, others=None, **keys):
    block = {"name": "main", "items": "items.csv", "task": "self_paced"} | keys
    files = {"study.yaml": json.dumps({"slug": "s", "title": "T", "blocks": [block]}), "items.csv": items}
    return read_design({name: text.encode() for name, text in (files | (others or {})).items()})


@pytest.mark.parametrize("times", [[1, 2], [1, 2, -1], [1, 2, True], [1, 2, math.nan], [1, 2, "3"], None])
def test_every_chunk_needs_a_time(times):
    with pytest.raises(BadResponse, match="3 times"):
        SelfPaced().judge(CELLS, (), times)


def test_the_server_scores_the_maze_again():
    lying = step("ago", 500, 1300) | {"correct": True}
    rows = Maze().judge(CELLS, (1, 0, 3, 2), [step("The"), lying, step("left.")])
    assert [(row.correct, row.response_position) for row in rows] == [(1, 2), (0, 2), (1, 2)]
    assert rows[1].details == {
        **{"element": 2, "element_text": "dog", "region": "noun"},
        **{"rt_ms": 500, "rt_correct_ms": 1300},
    }


@pytest.mark.parametrize(
    ("on_error", "steps"),
    [
        ("retry", [step("The"), step("ago")]),
        ("retry", [step("The"), step("cat"), step("left.")]),
        ("retry", [step("The"), step("ago", 500, 400), step("left.")]),
        ("retry", [step("The"), step("dog"), step("left."), step("left.")]),
        ("end", [step("The"), step("ago"), step("left.")]),
        ("end", [step("The")]),
        ("end", []),
    ],
)
def test_a_path_that_the_maze_does_not_have_is_refused(on_error, steps):
    with pytest.raises(BadResponse):
        Maze(on_error=on_error).judge(CELLS, (), steps)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ({"distractors": ""}, "no_distractors"),
        ({"distractors": "x-x-x ago"}, "distractor_count"),
        ({"distractors": "x-x-x Dog pencil."}, "same_distractor"),
        ({"sentence": "The [noun: dog left."}, "unclosed_region"),
        ({"sentence": "老师表扬了学生。"}, "chunk_count"),
    ],
)
def test_a_faulty_maze_is_named(cells, code):
    with pytest.raises(BadItem) as fault:
        Maze().check_item(CELLS | cells)
    assert fault.value.message.code == code


def test_a_maze_without_its_column_names_the_command():
    with pytest.raises(
        FlorpError, match=r"items\.csv: there are no distractors yet\. Run `florp distractors`"
    ):
        design("sentence\nThe dog left.\n", task="maze")


def test_a_drawn_name_must_keep_the_count_of_words():
    items = "sentence,distractors\nThen {name} left.,x-x-x ago pencil.\n"
    design(items, {"names.csv": "name\nAda\nBo\n"}, task="maze", draw={"name": "names.csv"})
    with pytest.raises(FlorpError, match="where 'Mary Ann' is drawn, there are 3 distractors for 4 words"):
        design(items, {"names.csv": "name\nAda\nMary Ann\n"}, task="maze", draw={"name": "names.csv"})


def test_tags_span_chunks_and_give_no_word_away():
    made = design(
        "sentence,distractors\nA <b>big dog</b> left.,x-x-x ago nor pen.\n", task="maze", markup=True
    )
    (trial,) = steps_about(made.script, made.stimuli[0])
    assert trial.show()["pairs"][1:3] == [["<b>big", "<b>ago"], ["<b>dog</b>", "<b>nor"]]
    rows = trial.judge([step("A"), step("<b>big"), step("<b>nor", 400, 950), step("left.")])
    assert [row.response for row in rows] == ["A", "big", "nor", "left."]
    assert trial.feedback([], rows)["correct"] is False


def test_sides_are_balanced_and_a_step_names_no_region(db):
    study = load(read_design(EXAMPLES / "maze")).study
    content = loaded_list(study.version, study.version.lists.first().pk)
    people = []
    for turn in (0, 1):
        plan = [each for each in content.plan(turn=turn, participation=turn) if each.stimulus is not None]
        people.append({each.stimulus: content.step(each).show() for each in plan})
    for number, shown in people[0].items():
        assert abs(2 * sum(shown["sides"]) - len(shown["sides"])) <= 1
        assert [1 - side for side in shown["sides"]] == people[1][number]["sides"]
        assert not any(word in json.dumps(shown) for word in ("verb", "subject", "object"))
    assert len({tuple(shown["sides"]) for shown in people[0].values()}) > 5


@pytest.mark.parametrize(
    ("one", "other", "codes"),
    [
        ("A [v: saw] B.", "A B [v: saw].", []),
        ("A [v: saw] B.", "A saw B.", ["region_missing"]),
        ("A [v: saw] B.", "A [v: has seen] B.", ["region_sizes_differ"]),
        ("A saw B.", "A has seen B.", ["positions_differ"]),
    ],
)
def test_regions_that_do_not_line_up_are_named(one, other, codes):
    items = f"item,c,sentence\n1,a,{one}\n1,b,{other}\n2,a,{one} Yes.\n2,b,{one} No.\n"
    made = design(items, lists={"design": "latin_square", "factors": ["c"]})
    assert [each.code for each in made.warnings if "item '1'" in each] == codes


def test_check_shows_the_conditions_side_by_side(florp):
    status, out, _ = florp("check", EXAMPLES / "self_paced")
    assert status == 0 and "1 object The baker who the nurse thanked last night closed" in " ".join(
        out.split()
    )


@pytest.mark.slow
def test_a_dry_run_gives_a_report_with_a_models_surprisal(florp, stored, tmp_path):
    study = load(read_design(EXAMPLES / "self_paced"), open=True).study
    assert set(planned_analyses(study.spec)) == {"reading_times", "describe"}
    simulate(study, 12)
    (text := tmp_path / "text.txt").write_text("The baker who the nurse thanked left the shop early .\n" * 5)
    status, _, said = florp("ask", study.slug, "--model", "trigram", "--train", text)
    assert status == 0, said
    rows = pd.DataFrame(read_csv(florp("export", study.slug, "--source", "model")[1]))
    rows = rows[rows["element"] != ""]
    assert list(rows["element_text"][rows["stimulus"] == "main:1:object"][:3]) == ["The", "baker", "who"]
    assert list(rows["surprisal"].astype(float)) == pytest.approx(
        list(rows["score"].astype(float) / -math.log(2))
    )
    result = api.analyze("reading_times", study.slug, covariates=["surprisal"], spillover=1)
    assert "surprisal" in set(result.tables["covariates"]["covariate"])
    assert {"verb", "main verb"} <= set(result.tables["effects"]["region"])


def test_the_dashboard_promises_no_agreement(admin_client):
    study = load(read_design(EXAMPLES / "maze"), open=True).study
    page = admin_client.get(f"/admin/studies/{study.slug}/").text
    assert "How long it takes" in page and "agreement-heading" not in page


def test_ibex_s_rows_are_imported(load_study, exported, tmp_path):
    items = "item,sentence,distractors,query,truth\n1,The [noun: dog] left.,x-x-x ago pencil.,A dog?,Yes\n"
    check = {"text": "{query}", "labels": ["Yes", "No"], "answer": "truth"}
    trial = [{"name": "read", "task": "maze"}, {"name": "check", "task": "forced_choice", "options": check}]
    study = load_study({"items.csv": items}, blocks=[{"name": "main", "items": "items.csv", "trial": trial}])
    usual = ["Time results were received", "MD5 hash of participant's IP address", "Controller name"]
    usual += ["Item number", "Element number", "Type", "Group"]
    maze = ["Word number", "Word", "Alternative", "Word on (0=left, 1=right)", "Correct"]
    maze += ["Reading time to first answer", "Sentence", "Total time to correct answer"]
    asked = ["Question (NULL if none)", "Answer", "Whether or not answer was correct", "Time taken to answer"]

    def header(names):
        return ["# Columns below this comment are as follows:"] + [
            f"# {number}. {name}." for number, name in enumerate(usual + names, 1)
        ]

    lead = f"1600000000,{'a' * 32},%s,1,%d,main,1,"
    words = ["0,The,x-x-x,0,yes,700,%s,700", "1,dog,ago,1,no,800,%s,1900", "2,left.,pencil.,1,yes,600,%s,600"]
    lines = [*header(maze), *(lead % ("Maze", 0) + each % "The dog left." for each in words)]
    lines += [*header(asked), lead % ("Question", 1) + "A dog?,Yes,1,1500"]
    (file := tmp_path / "results").write_text("\n".join(lines) + "\n")
    import_file(study, file, ImportOptions())
    names = ("question", "element", "region", "response", "response_position", "rt_ms", "rt_correct_ms")
    assert [",".join(row[name].removesuffix(".0") for name in names) for row in exported(study)] == [
        "read,1,,The,1,700,700",
        "read,2,noun,ago,1,800,1900",
        "read,3,,left.,2,600,600",
        "check,,,Yes,,1500,",
    ]


def test_a_mazes_words_are_not_taken_for_answers_to_compare(load_study):
    files = {
        "items.csv": "sentence,distractors\nThe dog left.,x-x-x ago pencil.\nThen the cat.,x-x-x of blue.\n"
    }
    trial = [
        {"name": "read", "task": "maze"},
        {"name": "rate", "task": "likert", "options": {"prompt": "Good?"}},
    ]
    simulate(study := load_study(files, blocks=[{"name": "main", "items": "items.csv", "trial": trial}]), 4)
    paragraph = api.analyze("agreement", judgments_frame(study, ["simulated"])).paragraph
    assert "“rate”" in paragraph and "“read”" not in paragraph
    warnings = api.analyze("describe", judgments_frame(study, ["simulated"])).warnings
    assert not [each for each in warnings if "spell them alike" in each]


@pytest.mark.parametrize(
    ("sentence", "count"),
    [("The old\xa0dog left.", 1), ("The | old\xa0dog", 0), ("Il part\xa0? À 10\xa0h.", 0)],
)
def test_words_that_a_no_break_space_joins_are_named(sentence, count):
    assert len(list(SelfPaced().item_warnings({"sentence": sentence}))) == count
