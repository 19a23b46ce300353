"""What each task has a model score, and the rows that come of it. A trigram model stands for any other."""

import pytest

from analysis.language_models.requests import Sentence
from analysis.passages import Blank
from experiments.task_types.forced_choice import ForcedChoice

TEXT = "the cat sat on the mat .\n" * 9 + "the cat ran to the door .\nthe dog sat on the rug .\n"
ITEMS = """item,sentence,a,b,c,right
1,the cat ___ on the mat .,ran,,sat,sat
2,the cat ___ to the door .,ran,sat,,ran
3,the cat ___ .,blorped,snarfed,,blorped
"""


@pytest.fixture
def score(ask, rows, tmp_path, load_study):
    (tmp_path / "text.txt").write_text(TEXT)

    def score(task, options, *flags, others=()):
        block = {"name": "main", "task": task, "options": options, "items": "items.csv"}
        load_study({"items.csv": ITEMS}, blocks=[block, *others], open=False)
        status, _, said = ask("--train", tmp_path / "text.txt", *flags, model="trigram")
        assert status == 0, said
        return rows(), said

    return score


def test_a_choice_has_every_options_score_beside_it_and_a_tie_is_wrong(score):
    triads = {
        "name": "odd",
        "task": "triad",
        "options": {"choices": ["item", "sentence", "a"]},
        "items": "items.csv",
    }
    options = {"text": "{sentence}", "choices": ["a", "b", "c"], "answer": "right"}
    found, said = score("forced_choice", options, "--condition", "context=left,sentence", others=[triads])
    assert [(row["model"], row["response"], row["option"], row["correct"]) for row in found] == [
        ("trigram", "sat", "3", "1"),
        ("trigram", "sat", "2", "0"),
        ("trigram", "", "", "0"),
        ("trigram (context=sentence)", "sat", "3", "1"),
        ("trigram (context=sentence)", "ran", "1", "1"),
        ("trigram (context=sentence)", "", "", "0"),
    ]
    first, tie = found[0], found[2]
    assert first["score_2"] == "" and float(first["score_1"]) < float(first["score_3"]) == float(
        first["score"]
    )
    assert (tie["model_outcome"], tie["unknown_token"], tie["score_1"]) == ("tie", "1", tie["score_2"])
    assert "1 of 3 correct (33.3%), 1 tied" in said and "The block 'odd' cannot be scored" in said


def test_hsp_gets_the_likeliest_words_and_the_true_words_rank(score):
    found, _ = score("hsp", {"text": "{sentence}", "answer": "right"}, "--top-words", 2)
    assert [(row["likeliest_words"], row["true_word_rank"], row["correct"]) for row in found[:2]] == [
        ("sat|ran", "1", "1"),
        ("sat|ran", "2", "0"),
    ]


@pytest.mark.parametrize("context", ["left", "sentence"])
def test_a_sentence_gets_a_score_and_its_normalised_forms_but_no_rating(score, context):
    row = score("likert", {"context": "the cat", "text": "{right} on the mat"}, "--context", context)[0][0]
    assert (row["response"], row["correct"], row["scored_tokens"]) == ("", "", "4")
    assert float(row["score_per_word"]) == pytest.approx(float(row["score"]) / 4)


def test_conditions_that_a_model_has_no_use_for_are_one_respondent(score):
    found, said = score("likert", {"text": "{right}"}, "--condition", "epochs=1,2")
    assert len(found) == 3 and said.count("trigram: 3 judgments") == 1


def test_another_training_text_makes_another_respondent(score, ask, tmp_path):
    score("likert", {"text": "{right}"})
    (tmp_path / "text.txt").write_text(TEXT + "the cat blorped .")
    said = ask("--train", tmp_path / "text.txt", model="trigram")[2]
    assert "score up to 3 stimuli" in said and "trigram #2: 3 judgments" in said


@pytest.mark.parametrize(
    ("text", "warned"), [("We [MASK] up", 1), ("We _ up", 1), ("We ___ _", 0), ("a_b is", 0)]
)
def test_a_blank_that_is_written_otherwise_is_pointed_out(text, warned):
    assert len(list(ForcedChoice(text="{x}", choices=["a", "b"]).item_warnings({"x": text}))) == warned


@pytest.mark.parametrize(
    ("options", "requests"),
    [
        ({"context": "Hm.", "text": "It {x} ___."}, [Blank("Hm. It is ", ".", ("A", "B"))]),
        ({"text": "___ {x} ___"}, [Sentence("A is A"), Sentence("B is B")]),
        ({"text": "Which is better?"}, [Sentence("A"), Sentence("B")]),
        ({"text": "It {x}"}, [Blank("It is ", "", ("A", "B"))]),
        ({"context": "It {x}.", "text": "Which?"}, [Sentence("A", "It is."), Sentence("B", "It is.")]),
        ({"context": "It {x} ___.", "text": "Which?"}, [Blank("It is ", ".", ("A", "B"))]),
        ({"prompt": "It {x} ___."}, [Blank("It is ", ".", ("A", "B"))]),
        ({"text": "It {x}.", "prompt": "What {x}?"}, [Blank("It is. What is? ", "", ("A", "B"))]),
        ({"text": "It {x} ___.", "prompt": "Fill the ___."}, [Blank("It is ", ".", ("A", "B"))]),
        ({"text": "It {x}.", "choices": [], "labels": ["Yes", "No"]}, [Sentence("It is.")]),
    ],
)
def test_each_shape_of_forced_choice_is_scored_as_it_is_read(options, requests):
    task = ForcedChoice(**{"choices": ["a", "b"]} | options)
    assert task.requests({"a": "A", "b": "B", "x": "is"}) == requests
