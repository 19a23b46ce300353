"""What is taken for an answer in a reply."""

import math

import pytest

from analysis.language_models.prompting.chat import Reply, Token, label_scores
from analysis.language_models.prompting.parsing_replies import (
    is_refusal,
    read_json,
    read_label,
    read_number,
    read_word,
    usable_text,
)
from analysis.language_models.prompting.thoughts import answer_tokens


def misread(read, cases):
    return {text: found for text, meant in cases.items() if (found := read(text)) != meant}


def test_a_choice_goes_by_its_label_or_its_text():
    cases = {
        "2": "2",
        "**Answer:** 2.": "2",
        "Option 3": "3",
        "At": "2",
        "2. at": "2",
        "2 (at)": "2",
        "2\n\nBecause it is a place.": "2",
        "2. It is a place.": "2",
        'The word that fits in the blank is "at".': "2",
        "The best choice is on.": "3",
        "I choose option 1.": "1",
        "I'd go with at.": "2",
        "So it must be \\boxed{3}": "3",
        "I would not choose 1.": None,
        "I pick 1 or 2.": None,
        "2. in": None,
        "1. in\n2. at\n3. on": None,
        "1 or 2": None,
        "1, 2": None,
        '"in" and "at" both work': None,
        "Nothing fits in the blank": None,
        "4": None,
        "12": None,
    }
    assert not misread(lambda text: read_label(text, {"1": "in", "2": "at", "3": "on"}), cases)


def test_choices_that_differ_only_in_case_or_punctuation_need_their_label():
    choices = {"1": "Polish it.", "2": "polish it"}
    assert (read_label("polish it", choices), read_label("2. polish it", choices)) == (None, "2")


def test_a_rating_is_one_point_of_the_scale():
    cases = {
        "5": 5,
        "5/7": 5,
        "Rating: 7": 7,
        "6.0": 6,
        "On a scale from 1 to 7, I would give it a 3.": 3,
        "From 1 (very odd) to 7 (fully natural) this is a **2**": 2,
        "4. The 2 clauses clash.": 4,
        "4.5": None,
        "4-5": None,
        "4 or 5": None,
        "4, 5": None,
        "9/10": None,
        '"He bought 3 apples" sounds fine.': None,
        "8": None,
        "-1": None,
        "1. Read it.\n2. Think.": None,
        "Rate it from 1 to 7.": None,
    }
    assert not misread(lambda text: read_number(text, 1, 7), cases)


def test_a_word_stands_alone_or_in_its_sentence():
    cases = {
        "think": "think",
        '"Think."': "Think",
        "[don't]": "don't",
        "The missing word is: guess": "guess",
        "I suppose the kettle is still warm.": "suppose",
        "I [know] the kettle is still warm.": "know",
        "सोचता": "सोचता",
        "I really think the kettle is still warm.": None,
        "think or know": None,
        "Sure, let me see": None,
        "42": None,
    }
    assert not misread(lambda text: read_word(text, "I ", " the kettle is still warm."), cases)
    assert read_word("I think the word is run.", "I ", ".") == "run"


def test_json_is_found_in_a_fence_but_never_mended():
    assert read_json('Here:\n```json\n{"a": [1]}\n```') == {"a": [1]}
    assert read_json('{"a": {"b": 1}, "c": ') is None


@pytest.mark.parametrize(
    ("text", "ending", "usable"),
    [
        ("1", "cut_off", ""),
        ("5. The sentence is rath", "cut_off", "5."),
        ("<think>Perhaps 3.\nOr", "cut_off", ""),
        ("<think>Perhaps 3.</think>\n4", "finished", "4"),
        ("Perhaps 3.\n</think>\n\n4", "finished", "4"),
        ("<think>Perhaps 3.", "finished", ""),
        ("[THINK]3[/THINK]4", "finished", "4"),
        ("<|channel|>analysis<|message|>3<|end|><|channel|>final<|message|>4", "finished", "4"),
        ("Okay. The sentence is fine. I would say 6. But wait, the", "cut_off", ""),
        ("The user wants a rating. It is 6.\nHowever", "cut_off", ""),
        ("Hmm.\nMaybe", "cut_off", ""),
        ("1. **Read the request**\nIt asks", "cut_off", ""),
        ("Maybe 3.</think>I would say 4. It sounds", "cut_off", "I would say 4."),
        ("4\n", "cut_off", "4"),
    ],
)
def test_only_what_was_finished_is_read(text, ending, usable):
    assert usable_text(Reply(text, ending)) == usable


def test_a_refusal_is_no_hedge():
    assert is_refusal("I’m sorry, but I can’t rate this on a scale of 1 to 7.")
    assert not is_refusal("I can't be sure, but 4.")


def test_spellings_of_a_label_add_up_and_the_start_of_a_longer_one_is_unknown():
    alternatives = [("2", math.log(0.3)), (" 2", math.log(0.2)), ("1", math.log(0.4))]
    tokens = [Token("Rating", [("3", -1)]), Token(" 2", alternatives)]
    assert label_scores(tokens, ["1", "2", "3", "10"]) == ("2", {"2": pytest.approx(math.log(0.5))})


@pytest.mark.parametrize(
    ("spelt", "text", "kept"),
    [
        ("<think>|3|</|think|>|\n|5", "5", "\n5"),
        ("Say| 5|?| No|,| 3|.|\n|5|<|im_end|>", "5", "5<im_end>"),
        ("3|</think>|5", "3</think>5", "5"),
        ("Maybe| 3| or| so", "5", ""),
        ("<think>|3", "<think>3", ""),
        ("5|,| caf|\\xc3|\\xa9", "5, café", "5, caf\\xc3\\xa9"),
    ],
)
def test_only_the_tokens_of_the_answer_are_scored(spelt, text, kept):
    tokens = [Token(each, ()) for each in spelt.replace("<|im_end|>", "<im_end>").split("|")]
    assert "".join(token.text for token in answer_tokens(tokens, text)) == kept
