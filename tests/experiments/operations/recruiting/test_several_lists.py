"""One person, several lists."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from analysis.errors import FlorpError
from tests.experiments.operations.recruiting.recruiters import PROLIFIC, from_prolific
from tests.studies import MAIN, Person, write_study

# Lists 1 and 2 have the same items in other words, and so have lists 3 and 4. List 5 has its own.
ITEMS = "item,group,sentence\n" + "".join(
    f"{item},{group},Sentence {item} for group {group}.\n"
    for group, items in enumerate(["ab", "ab", "cd", "dc", "ef"], 1)
    for item in items
)
GROUPED = {
    "files": {"items.csv": ITEMS},
    "blocks": [MAIN | {"lists": {"design": "given", "column": "group", "item": "item"}}],
}


def test_each_new_submission_is_a_list_with_new_items(client, load_study, exported):
    study = load_study(recruitment=PROLIFIC | {"lists_per_person": 9}, **GROUPED)
    assert [from_prolific(client, "ann", name).complete()["code"] for name in "123"] == ["DONE"] * 3
    assert from_prolific(client, "ann", "4").refusal == "already_took_part"
    rows = exported(study)
    assert sorted(row["item"] for row in rows if row["kind"] == "target") == list("abcdef")
    assert sum(row["kind"] == "filler" for row in rows) == 6
    assert {(row["participant"], row["participation"]) for row in rows} == {("P0001", n) for n in "123"}


def test_a_reload_shows_the_code_and_takes_no_list(client, load_study):
    study = load_study(recruitment=PROLIFIC | {"lists_per_person": 2}, **GROUPED)
    first = from_prolific(client, "ann", "1")
    assert "next" not in first.complete()
    assert from_prolific(client, "ann", "1", key="another browser").token == first.token
    assert Person(client, params={"PROLIFIC_PID": "ann"}).token == first.token
    second = from_prolific(client, "ann", "2")
    assert from_prolific(client, "ann", "1").token == first.token
    assert from_prolific(client, "ann", "2").token == second.token != first.token
    second.complete()
    assert from_prolific(client, "ann", "3").refusal == "already_took_part"
    assert study.participations.count() == 2


def test_nobody_holds_two_lists_or_goes_on_after_declining(client, load_study):
    load_study(recruitment=PROLIFIC | {"lists_per_person": 3}, **GROUPED)
    first = from_prolific(client, "ann", "1")
    assert from_prolific(client, "ann", "2").token == first.token
    first.finish(declined=True)
    assert from_prolific(client, "ann", "3").state["status"] == "declined"


@pytest.mark.parametrize("guessable", [False, True])
@pytest.mark.parametrize(("most", "lists"), [(2, [1, 3]), (9, [1, 3, 5])])
def test_a_plain_link_offers_the_next_list_while_there_is_one(client, load_study, guessable, most, lists):
    recruitment = {"id_parameter": "id", "lists_per_person": most, "guessable_ids": guessable}
    load_study(recruitment=recruitment, **GROUPED)
    link, taken = "?id=ann+lee", []
    while link:
        person = Person(client, params=dict(parse_qsl(urlsplit(link).query)), key=link)
        link = person.complete().get("next")
        taken.append((person.row.participant, person.row.stimulus_list.number))
    assert taken == [("P0001", number) for number in lists]


def test_items_seen_in_an_older_version_stay_barred(client, load_study):
    recruitment = PROLIFIC | {"lists_per_person": 2}
    load_study(recruitment=recruitment, **GROUPED)
    from_prolific(client, "ann", "1").complete()
    edited = GROUPED | {"files": {"items.csv": ITEMS.replace("Sentence", "Phrase")}}
    load_study(recruitment=recruitment, reset_quotas=True, **edited)
    assert from_prolific(client, "ann", "2").row.stimulus_list.number == 3


def test_a_latin_square_has_no_second_list_to_give(load_study):
    with pytest.raises(FlorpError, match="lists_per_person: every two lists share an item"):
        load_study(recruitment=PROLIFIC | {"lists_per_person": 2})


@pytest.mark.django_db
def test_load_warns_of_a_rule_that_would_throw_the_lists_away(florp, tmp_path):
    keys = {
        "recruitment": PROLIFIC | {"lists_per_person": 2},
        "validation": [{"rule": "first_per_participant"}],
    }
    assert "excludes every list after" in florp("load", write_study(tmp_path, **GROUPED, **keys))[2]
