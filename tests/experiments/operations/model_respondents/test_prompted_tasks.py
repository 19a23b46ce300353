"""What each task says to a model, and what a new task gets from the extension point."""

import json
import re
from collections import Counter
from typing import Literal

import pytest

from analysis.base import Declaration
from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.formats.writers import Column
from experiments.operations.model_respondents.grid import Grid
from experiments.operations.model_respondents.request import RequestedRuns
from experiments.task_types import registry
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.templated import Templated
from replications.chat_server import completion, error
from tests.studies import CHECKED, CONSENT, ITEMS, MAIN


def test_choices_are_counterbalanced_and_scores_follow_the_choice_as_written(chat, ask, rows, example):
    slug = example("forced_choice")
    chat.usual = completion("1", alternatives={"1": -0.5, "2": -1.5})
    assert (
        "2 respondents, 24 stimuli. This will make 48 calls." in ask("--condition", "order=1,2", slug=slug)[2]
    )
    found = rows(slug=slug)
    # A model that always takes the first is at chance in every condition, and on every stimulus.
    assert set(Counter((row["model"], row["condition"], row["correct"]) for row in found).values()) == {6}
    assert set(Counter((row["stimulus"], row["correct"]) for row in found).values()) == {1}
    for row, question in zip(found, chat.questions, strict=True):
        assert row["sentence"] in question and f"\n1. {row['response']}\n" in question
        assert (row["score"], row[f"score_{row['option']}"], row["response_position"]) == (
            "-0.5",
            "-0.5",
            "1",
        )
    system = chat.requests[0]["messages"][0]
    assert system["role"] == "system" and system["content"].startswith("## What to do")


def test_hsp_and_reading_ask_one_question_and_never_give_the_answer_away(chat, ask, rows, example):
    chat.script = ["I think the kettle is still warm.", "Either will do."]
    ask("--where", "sentence_id=1", slug=(slug := example("hsp")))
    assert [(row["response"], row["correct"]) for row in rows(slug=slug)] == [("think", "1"), ("", "0")]
    assert (
        chat.questions[0].startswith("Made-up word: florp\nSentence: I ___")
        and "think" not in chat.questions[0]
    )
    ask(slug=(slug := example("reading")))
    assert {(row["question"], row["response_position"]) for row in rows(slug=slug)} == {("memory", "1")}
    assert len(chat.requests) == 2 + len(rows(slug=slug))


def test_a_model_finds_and_labels_snacs_targets(chat, ask, rows, load_study, florp):
    table = "tokens,targets\nShe put it on the shelf in May,4=Goal>Locus; 7=Time\n"
    block = {"name": "main", "task": "snacs", "options": {"targets": "none"}, "items": "items.csv"}
    load_study({"items.csv": table}, blocks=[block])
    chat.script = ["4; 7", "Goal ↝ Locus", "Whenever"]
    assert "This will make 1 to 9 calls." in ask()[2]
    assert [(row["question"], row["response"], row["correct"], row["model_outcome"]) for row in rows()] == [
        ("targets", "4; 7", "1", "answered"),
        ("role", "p.Goal", "1", "answered"),
        ("function", "p.Locus", "1", "answered"),
        ("role", "", "0", "unreadable"),
        ("function", "", "0", "unreadable"),
    ]
    corpus = florp(
        "export", "small", "--format", "conllulex", "--source", "model", "--annotator", "lab:talker"
    )
    assert "p.Goal\tp.Locus" in corpus[1]


def test_a_follow_up_sees_its_trial_and_a_failed_check_excludes_no_model(chat, ask, rows, load_study):
    sure = {"name": "sure", "task": "forced_choice", "options": {"prompt": "Sure?", "labels": ["Yes", "No"]}}
    load_study(**CHECKED | {"blocks": [CONSENT, CHECKED["blocks"][0] | {"follow_up": sure}]})
    chat.script = ["3", "No."]
    ask("--where", "kind=check")
    assert [(row["question"], row["response"], row["correct"], row["excluded"]) for row in rows()] == [
        ("", "3", "0", "0"),
        ("sure", "No", "", "0"),
    ]
    assert [each["role"] for each in chat.requests[1]["messages"]] == ["user", "assistant", "user"]


def test_an_edit_asks_only_what_changed_and_new_instructions_make_a_new_respondent(
    chat, ask, rows, load_study
):
    blocks = [{"name": "how", "page": "how.md"}, MAIN]
    load_study({"how.md": "Rate these."}, blocks=blocks)
    ask("--sample", 3)
    few = set(chat.questions)
    ask("--sample", 6)
    assert len(set(chat.questions)) == len(chat.questions) == 6 and len(few) == 3
    ask()
    edited = {"how.md": "Rate these.", "items.csv": ITEMS.replace("Sentence 1 in the active", "Another")}
    load_study(edited, blocks=blocks)
    assert "This will make 1 call." in ask()[2]
    load_study(edited | {"how.md": "Rate these with care."}, blocks=blocks)
    ask()
    assert Counter(row["model"] for row in rows()) == {"lab:talker": 11, "lab:talker #2": 10}


class Varied(Declaration):
    design: Literal["steps", "direct"] = "steps"
    guided: bool = False


class Lengths(Templated):
    """Asks for a sentence's words, and then for the length of each."""

    prompt_settings = Varied
    prompt_columns = (Column("word", "text"),)
    default_templates = {"words": "List: {sentence}", "length": "Length of {word}?"}

    def converse(self, interview):
        interview.system = self.guidelines_text if interview.settings.guided else ""
        words, rows = interview.cells["sentence"].split(), []
        if interview.settings.design == "steps":
            yield from interview.ask(self.template("words", sentence=" ".join(words)), str.split)
        for word in words:
            heard = yield from interview.ask(self.template("length", word=word), int)
            correct = int(heard.value == len(word))
            rows.append(
                heard.onto(
                    Judgment("length", str(heard.value or ""), correct=correct, details={"word": word})
                )
            )
        return rows

    def scale(self):
        return Scale("nominal")

    check_item = judge = read_response = simulate = lambda *arguments: None


@pytest.fixture
def lengths(monkeypatch, load_study):
    names, found = registry._module_names(), registry._defined_in
    monkeypatch.setattr(registry, "_module_names", lambda: [*names, "lengths"])
    monkeypatch.setattr(registry, "_defined_in", lambda name: [Lengths] if name == "lengths" else found(name))
    options = {"templates": {"length": "length.txt"}, "guidelines": "guide.md"}
    block = {"name": "main", "task": "lengths", "options": options, "items": "items.csv"}
    files = {"items.csv": "sentence\nGo home\nSit\n", "guide.md": "Count letters."}
    return lambda template: load_study(files | {"length.txt": template}, blocks=[block])


def test_a_new_task_gets_its_own_grid_templates_and_conversations(chat, ask, rows, lengths):
    lengths("\ufeffHow long is {word}?\r\n")
    grid = (
        "--model",
        "lab:other",
        "--condition",
        "design=steps,direct guided=yes",
        "--condition",
        "design=direct",
    )
    status, shown, said = ask(*grid, "--dry-run")
    assert (status, chat.requests) == (0, []) and "6 respondents, 2 stimuli. This will make 22 calls." in said
    assert shown.startswith("[system]\nCount letters.\n\n[user]\nList: Go home")

    # It stops in the middle of a conversation, and goes on from there.
    chat.script, chat.usual = ["Go home", "2", error(402), "four"], "3"
    assert ask(*grid)[0] == 1 and rows() == []
    assert "This will make 20 calls." in ask(*grid)[2] and len(chat.requests) == 23
    said = [each["content"] for each in chat.requests[3]["messages"]]
    assert said == ["Count letters.", "List: Go home", "Go home", "How long is Go?", "2", "How long is home?"]
    found = rows()
    assert [(row["word"], row["response"], row["correct"], row["model_reply"]) for row in found[:3]] == [
        ("Go", "2", "1", "2"),
        ("home", "", "0", "four"),
        ("Sit", "3", "1", "3"),
    ]
    assert (found[0]["model"], found[0]["prompt_design"]) == ("lab:talker (guided=true)", "steps")
    assert len(found) == 18 and json.loads(found[-1]["model_settings"])["guided"] is False


def test_a_slip_in_a_template_or_a_request_is_named_before_any_call(chat, ask, lengths):
    for template, words in {
        "{wrod}": "Did you mean 'word'?",
        '{"a": 1': "for a brace",
        " ": "but has 0",
    }.items():
        with pytest.raises(FlorpError, match=re.escape(words)):
            lengths(template)
    lengths("{word}")
    slips = {
        ("--condition", "desing=steps"): "Did you mean 'design'?",
        ("--condition", "design=steps,dirct"): "Did you mean 'direct'?",
        ("--condition", "design"): "Write a condition as in",
        ("--condition", f"order={','.join(map(str, range(1, 202)))}"): "201 pairs",
        ("--where", "sentence=Run"): "No stimulus is left with sentence=Run",
        ("--where", "sentense=Sit"): "Did you mean 'sentence'?",
        ("--model", "trigram"): "cannot be prompted",
    }
    for flags, words in slips.items():
        status, _, said = ask(*flags)
        assert status == 1 and words in said, said
    assert not chat.requests


@pytest.mark.parametrize(
    ("models", "settings", "prompted"),
    [
        (["a/base", "a/Base-7B-Instruct", "lab:talker"], {"order": 2}, [False, True, True]),
        (["a/base"], {"order": 2}, [True]),
        (["a/Base-7B-Instruct"], {"context": "sentence"}, [False]),
    ],
)
def test_the_method_follows_from_the_name_and_the_settings(chat, load_study, models, settings, prompted):
    grid = Grid(load_study(), RequestedRuns(models=models, settings=settings))
    assert [each.is_prompted for each in grid.respondents] == prompted


def test_a_setting_that_no_model_uses_is_pointed_out(chat, ask, load_study):
    load_study()
    flags = ["--context", "sentence", "--temperature", 1, "--dry-run"]
    assert ask(*flags)[2].count("does nothing") == 1
    assert "does nothing" not in ask(*flags, "--model", "https://huggingface.co/a/base")[2]


def test_a_folder_that_is_not_there_is_named(ask, load_study):
    load_study()
    status, _, said = ask(model="~models/mine")
    assert status == 1 and "There is no folder '~models/mine'" in said
