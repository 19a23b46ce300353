"""Real kinds of experiment, each a folder with no code, taken from Start to the export."""

import os
import re
from pathlib import Path

import pandas as pd
import pytest

from analysis.runner import run_analysis
from tests.browser.accessibility import check_screen
from tests.browser.chromium import DESKTOP, PHONE, load_studies
from tests.browser.robot import KEEP_STEPS, TYPED, take
from tests.paths import PARADIGMS

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

# The robot picks the last choice on the screen, or the top of the scale.
RESPONSES = {
    "02-listening": ["5", "5", "No", "No"],
    "03-sentence-and-picture": ["7"] * 4,
    "04-primed-lexical-decision": ["nonword"] * 7,
    "10-two-by-four": ["7"] * 8,
    "11-slider": ["100"] * 5,
    "12-large-sample": ["7"] * 50,
    "13-cloze": [TYPED] * 3,
    "14-projection": ["100"] * 4,
    "15-two-questions": ["7"] * 4 + ["no"] * 4,
    "16-labelled-points": ["5"] * 4,
    "17-coreference": ["Different"] * 9,
    "18-free-production": [TYPED] * 2,
    "19-four-sliders": ["100"] * 8 + [TYPED] * 2,
}
LAST_POSITION = {"05-picture-choice": ["3"] * 4, "06-covered-box": ["2"] * 4, "20-word-learning": ["2"] * 2}
# How many chunks one person reads, and the answers to the questions between them.
READ = {
    "01-read-and-rate": (51, ["7"] * 6),
    "07-phrase-by-phrase": (36, None),
    "08-maze": (60, []),
    "09-read-and-answer": (36, ["No"] * 5),
}
BY_TOUCH = {"02-listening", "05-picture-choice", "14-projection", "15-two-questions", "16-labelled-points"}


@pytest.fixture(scope="module", autouse=True)
def studies(server):
    load_studies(server, [PARADIGMS / name for name in RESPONSES | LAST_POSITION | READ])


def looker(person):
    """Checks the first screen of each shape with axe-core, at 320 pixels."""
    shapes = set()

    def look(screen):
        if (shape := (*screen["kinds"], screen["confirms"])) not in shapes:
            shapes.add(shape)
            if folder := os.environ.get("FLORP_TEST_SCREENSHOTS"):
                person.page.screenshot(path=Path(folder, f"{person.slug}-{len(shapes)}.png"), full_page=True)
            check_screen(person)

    return look


@pytest.mark.parametrize("name", sorted(RESPONSES | LAST_POSITION))
def test_a_study_is_taken_exported_and_described(visit, name):
    person = visit(name, device=PHONE if name in BY_TOUCH else DESKTOP)
    texts = take(person, by_keys=name not in BY_TOUCH, look=looker(person))
    rows = person.rows
    answered = [row for row in rows if row["response"]]
    if name in RESPONSES:
        assert sorted(row["response"] for row in answered) == sorted(RESPONSES[name])
    else:
        assert [row["response_position"] for row in answered] == LAST_POSITION[name]
    assert all(float(row["rt_ms"]) > 0 for row in answered)
    assert {row["times_shown"] for row in rows} == {"1"}
    assert not any(mark in text for text in texts for mark in ("{", "<b>", "<mark>", "&amp;", ".png"))
    table = pd.DataFrame(rows).replace("", None).astype("str")
    assert run_analysis("describe", table, {}).tables
    FURTHER.get(name, lambda *_: None)(rows, texts)


@pytest.mark.parametrize("by_keys", [True, False], ids=["keyboard", "touch"])
@pytest.mark.parametrize("name", READ)
def test_a_study_is_read_and_no_press_is_lost(visit, name, by_keys):
    person = visit(name, device=DESKTOP if by_keys else PHONE, script=KEEP_STEPS)
    texts = take(person, by_keys=by_keys, look=looker(person) if not by_keys else lambda screen: None)
    rows, (count, answers) = person.rows, READ[name]
    chunks, others = ([row for row in rows if bool(row["element"]) == is_one] for is_one in (True, False))
    assert len(chunks) == count and all(float(row["rt_ms"]) > 0 for row in rows)
    for position in {row["position"] for row in chunks}:
        own = [row for row in chunks if row["position"] == position]
        assert [row["element"] for row in own] == [str(number) for number in range(1, len(own) + 1)]
        plain = re.sub(r"\[[^:]*: |\]|\| |</?i>", "", own[0]["sentence"])
        assert " ".join(row["element_text"] for row in own) == plain and any(row["region"] for row in own)
    assert [row["response"] for row in others] == answers if answers is not None else len(others) == 6
    assert {row["correct"] for row in chunks} == {"1" if name == "08-maze" else ""}
    assert {row["times_shown"] for row in rows} == {"1"}
    assert not any(mark in text for text in texts for mark in ("[", "|", "<i>"))


def listening(rows, texts):
    assert "Check your sound" in texts[1]
    assert {(row["plays"], row["playback_failed"]) for row in rows} == {("1", "0")}


def lexical_decision(rows, texts):
    assert all(float(row["shown_ms"]) >= float(row["soa"]) - 9 for row in rows)
    assert [row["correct"] for row in rows] == [str(int(row["kind"] == "filler")) for row in rows]
    assert {row["timed_out"] for row in rows} == {"0"}
    assert "Not quite" in texts[2]


def projection(rows, texts):
    for row, text in zip(rows, texts[1:], strict=True):
        verb = f"{row['holder']} {row['verb']} that {row['content']}?"
        assert f"{row['speaker']} asks" in text and verb in text and f"what {row['speaker.pronoun']} " in text
    assert len({row[role] for row in rows for role in ("speaker", "holder")}) == 8


def coreference(rows, texts):
    assert any("Salt & pepper were there, & they cost <2 <coins>." in text for text in texts)


def free_production(rows, texts):
    for row, text in zip(rows, texts[1:], strict=True):
        assert "only {}, {} and {}.".format(*(row[column] for column in row["shuffled"].split("|"))) in text
        assert (row["input_events"], row["pasted_characters"]) == (str(len(TYPED)), "0")


def four_sliders(rows, texts):
    times = [float(row["rt_ms"]) for row in rows[:5]]
    assert [row["question"] for row in rows[:5]] == ["wanted", "near", "same", "other", "why"]
    assert times == sorted(set(times))


def word_learning(rows, texts):
    training = [row for row in rows if row["block"] == "training"]
    assert [row["question"] for row in training] == ["screen_1", "screen_2"] * 6
    assert all(
        float(row["shown_ms"]) >= wanted - 9 for row, wanted in zip(training, [100, 200] * 6, strict=True)
    )


FURTHER = {
    "02-listening": listening,
    "04-primed-lexical-decision": lexical_decision,
    "14-projection": projection,
    "17-coreference": coreference,
    "18-free-production": free_production,
    "19-four-sliders": four_sliders,
    "20-word-learning": word_learning,
}
