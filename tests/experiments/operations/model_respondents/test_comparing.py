"""Prompted models beside people, from asking to the analysis."""

import json

import pytest

from replications.chat_server import completion

ITEMS = "item,sentence,a,b,c,right,ok\n" + "".join(
    f"{n},the cat {'often ' * n}___ down,sat,ran,fell,sat,{'Yes' if n % 2 else 'No'}\n" for n in range(1, 7)
)
CHOICES = {"text": "{sentence}", "choices": ["a", "b", "c"], "counterbalance": False}


@pytest.fixture
def compare(chat, ask, florp, load_study, tmp_path):
    """Three people give the same responses, and the model its replies in turn."""

    def compare(task, options, responses, replies, *flags):
        block = {"name": "main", "task": task, "options": options, "items": "items.csv"}
        load_study({"items.csv": ITEMS}, blocks=[block], open=False)
        rows = [f"p{who},{n},{each}\n" for who in range(3) for n, each in enumerate(responses, 1)]
        (tmp_path / "people.csv").write_text("participant,item,response\n" + "".join(rows))
        (tmp_path / "text.txt").write_text("the cat often sat down\n" * 9)
        chat.script += replies
        assert florp("import", "small", tmp_path / "people.csv")[0] == 0
        assert ask("--model", "trigram", "--train", tmp_path / "text.txt")[0] == 0
        status, out, said = florp("analyze", "human_vs_model", "small", "--json", *flags)
        assert status == 0, said
        return json.loads(out)

    return compare


def test_a_choice_has_its_probability_and_a_refusal_is_wrong(compare):
    sure = completion("1", alternatives={"1": -1, "2": -2, "3": -2})
    replies = [sure, "2", "Hard to say.", completion(None, refusal="No."), "1", "sat"]
    result = compare("forced_choice", CHOICES | {"answer": "right"}, ["sat"] * 6, replies)
    assert result["summary"]["model_accuracy"] == {"lab:talker": 0.5, "trigram": 1}
    own = {row["stimulus"]: row for row in result["tables"]["stimuli"] if row["respondent"] == "lab:talker"}
    assert [own[key]["probability"] for key in sorted(own)] == pytest.approx(
        [0.5761, 0, 0, 0, 1, 1], abs=1e-4
    )
    assert "2 rows with no answer (unreadable, refused) counted as wrong" in str(result["warnings"])


def test_without_a_key_typed_words_agree_in_any_case_and_an_unreadable_reply_is_wrong(compare):
    replies = ["Sat", "sat", "ran", "It is hard to say, really", "sat", "sat"]
    result = compare("hsp", {"text": "{sentence}"}, ["sat"] * 6, replies, "--models", "talker")
    assert result["summary"]["model_accuracy"] == {"lab:talker": pytest.approx(4 / 6)}


def test_ratings_are_compared_with_a_prompted_models_and_with_anothers_scores(compare):
    result = compare("likert", {"text": "{sentence}"}, "123456", ["2", "3", "4", "5", "6", "Perhaps"])
    assert result["summary"]["correlation"]["lab:talker"] == pytest.approx(1)
    assert result["summary"]["correlation"]["trigram"] == pytest.approx(-1)
    assert "Left out 1 of the 6 rows of lab:talker" in str(result["warnings"])


def test_a_model_that_only_scored_can_be_chosen_beside_one_that_said_yes_or_no(compare):
    options = {"text": "the cat {item} sat", "labels": ["Yes", "No"], "answer": "ok"}
    result = compare("forced_choice", options, ["Yes", "No"] * 3, ["Yes"] * 6, "--models", "trigram")
    assert (result["summary"]["measure"], result["summary"]["models"]) == ("rating", 1)
    assert "talker" not in str(result["warnings"])
