"""What a language model gets of a trial of screens."""

import pytest

from tests.media import MEDIA

ITEMS = (
    "item,story,sentence,a,b,scene\n1,Once upon a time.,The <b>cat</b> sat&nbsp;down.,<i>x</i>,y,cat.png\n"
)
TRIAL = [
    {"fixation": 500},
    {"show": {"text": "{story}"}},
    {
        "name": "sure",
        "task": "slider",
        "show": {"text": "{sentence}"},
        "options": {"prompt": "Sure, {name}?"},
    },
    {"name": "pick", "task": "forced_choice", "options": {"choices": ["a", "b"], "counterbalance": False}},
    {"name": "tick", "task": "multi_select", "options": {"prompt": "Which?", "labels": ["p", "q", "r"]}},
    {"name": "why", "task": "text", "options": {"prompt": "Why?", "long": True}},
    {"show": {"picture": "{scene}"}},
    {"name": "seen", "task": "likert", "options": {"text": "{sentence}"}},
]


@pytest.fixture(autouse=True)
def study(load_study):
    files = {"items.csv": ITEMS, "cat.png": MEDIA["cat.png"], "names.csv": "name\nAda\n"}
    block = {
        "name": "main",
        "items": "items.csv",
        "markup": True,
        "draw": {"name": "names.csv"},
        "trial": TRIAL,
    }
    return load_study(files, blocks=[block])


def test_a_prompted_model_reads_the_texts_without_tags_and_stops_at_a_picture(chat, ask, rows):
    chat.script = ["85", "1", "1, 3", "Because it did.\nTwice."]
    status, _, said = ask()
    assert status == 0, said
    assert chat.questions[0].startswith(
        "Once upon a time.\n\nThe cat sat\xa0down.\n\nSure, Ada?\nOn a scale from 0"
    )
    assert "\n1. x\n2. y\n" in chat.questions[1] and "Once" not in chat.questions[1]
    assert "screen 7 has a picture or a clip; screen 8 follows the picture or clip of screen 7" in " ".join(
        said.split()
    )
    assert [(row["question"], row["element"], row["response"], row["name"]) for row in rows()] == [
        ("sure", "", "85", "Ada"),
        ("pick", "", "<i>x</i>", "Ada"),
        ("tick", "1", "1", "Ada"),
        ("tick", "2", "0", "Ada"),
        ("tick", "3", "1", "Ada"),
        ("why", "", "Because it did.\nTwice.", "Ada"),
    ]


def test_a_scored_model_takes_the_text_that_is_rated_and_says_what_it_skipped(ask, rows, tmp_path):
    (tmp_path / "text.txt").write_text("The cat sat down .\nx y x\n" * 5)
    status, _, said = ask("--train", tmp_path / "text.txt", model="trigram")
    assert status == 0, said
    assert [(row["question"], bool(row["score"])) for row in rows()] == [("sure", True), ("pick", True)]
    assert (
        "screen 2 only shows a text" in (said := " ".join(said.split()))
        and "screen 6 cannot be scored" in said
    )
