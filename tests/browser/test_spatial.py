"""A spatial study, as Florp writes it, on a phone."""

import pytest

from tests.browser.accessibility import check_screen

pytestmark = pytest.mark.xdist_group("browser")


def test_a_spatial_study_is_taken_to_its_end(visit):
    person = visit("spatial", "?id=ann").starts()
    person.clicks("I agree to take part")
    person.sees("Learn a new verb")
    person.clicks("Continue")
    sentences = []
    while True:
        person.page.locator(".stimulus .text").or_(person.page.get_by_text("What does it mean?")).wait_for()
        if person.page.get_by_text("What does it mean?").count():
            break
        sentences.append(person.stimulus)
        person.presses("Enter")
        person.sees("Which word was in the previous sentence?")
        options = person.page.locator(".choices span").all_inner_texts()
        person.presses(str(1 + [word in sentences[-1] for word in options].index(True)))
    person.clicks("Continue")
    check_screen(person)
    novel = person.rates(1, 2, 3, 4, 5)
    person.clicks("Continue")
    known = person.rates(*[6, 7] * 4)
    person.responses()

    assert len(sentences) in (2, 4) and all("florp" in each.lower() for each in [*sentences, *novel])
    assert not any("florp" in each for each in known)
    rows = person.rows
    assert [row["correct"] for row in rows if row["question"]] == ["1"] * len(sentences)
    assert [row["pair_type"] for row in rows if row["response"].isdigit()] == ["novel"] * 5 + ["known"] * 8
    assert (
        len({(row["verb"], row["lexical"], row["informativity"], row["training_size"]) for row in rows}) == 1
    )
