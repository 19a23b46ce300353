import pytest

from experiments.models.participation import Answer, Participation
from experiments.models.study import Study
from experiments.operations.data.simulating import simulate
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.methods import Methods
from experiments.operations.reporting.sample import Sample
from tests.experiments.admin.test_design import Editor
from tests.studies import CHECKED, CONSENT, ITEMS, MAIN, Person, write_study


@pytest.fixture
def review(member, db, tmp_path):
    author = member(None, None)
    return lambda files=None, **keys: Editor.with_folder(author, write_study(tmp_path, files, **keys)).state


def says(state, words):
    return any(words in warning for warning in state["warnings"])


@pytest.mark.parametrize(
    ("rules", "is_idle"),
    [
        ([], True),
        ([{"rule": "same_answer"}], True),
        ([{"rule": "checks", "min_accuracy": 1, "where": {"block": "other"}}], True),
        (CHECKED["validation"], False),
    ],
)
def test_checks_that_exclude_nobody_are_named(review, rules, is_idle):
    assert says(review(blocks=CHECKED["blocks"], validation=rules), "exclude nobody") == is_idle


def test_a_missing_consent_page_is_named(review):
    assert says(review(), "no consent page") and not says(review(blocks=[CONSENT, MAIN]), "no consent page")


@pytest.mark.parametrize(
    ("keys", "is_said"),
    [
        ({}, True),
        ({"language": "ru"}, True),
        ({"language": "en", "blocks": [MAIN | {"language": "he"}]}, True),
        ({"language": "en"}, False),
        ({"language": "de"}, False),
    ],
)
def test_english_buttons_are_named(review, keys, is_said):
    assert says(review(**keys), "will be in English") == is_said


def planned(review, formula):
    items = ITEMS.replace("item,", "item,set,length,", 1)
    for item in "1234":
        items = items.replace(f"\n{item},", f"\n{item},A,{int(item) % 2},")
    return review({"items.csv": items}, analyses=[{"analysis": "mixed", "formula": formula}])


@pytest.mark.parametrize(
    ("formula", "fault"),
    [("response ~ vioce + (1|item)", "Did you mean 'voice'?"), ("response voice", "formula")],
)
def test_a_formula_that_cannot_run_is_a_fault(review, formula, fault):
    (found,) = planned(review, formula)["faults"]
    assert found["path"][:2] == ["analyses", 0] and fault in found["message"]


@pytest.mark.parametrize(
    ("formula", "doubts"),
    [
        ("response ~ voice * length + (voice * length | participant) + (voice | item)", []),
        ("response ~ length + (length | item)", ["'length' never varies within one item"]),
        ("response ~ set + (1 | item)", ["'set' has only one value"]),
    ],
)
def test_a_formula_is_checked_against_the_design(review, formula, doubts):
    said = [warning for warning in planned(review, formula)["warnings"] if "formula" in warning]
    assert len(said) == len(doubts) and all(map(str.__contains__, said, doubts))


def test_each_change_is_listed_in_words(load_study, member):
    study = load_study(blocks=[CONSENT, MAIN], recruitment={"platform": "link", "completion_code": "A1"})
    editor = Editor.of(member(study, "editor"), study)
    editor.upload("items.csv", ITEMS.replace("Sentence 2 in the active.", "New."), replaces="items.csv")
    editor.save(
        {"consent.md": "Do you *agree*?\n\nYou may stop."},
        blocks=[CONSENT, MAIN | {"options": {"text": "{sentence}", "low": "bad", "points": "7"}}],
        recruitment={"platform": "link", "completion_code": "B2"},
        validation=[{"rule": "rt_floor", "min_ms": "200"}],
    )
    assert [tuple(each.values()) for each in editor.state["effects"]["changes"]] == [
        ("Recruitment › Completion code", "A1", "B2"),
        ("main › Low", "(none)", "bad"),
        (
            "Exclusion rules › Trials that are too fast",
            "(none)",
            "Rule: Trials that are too fast; Min ms: 200",
        ),
        ("The page consent.md", "(none)", "You may stop."),
        ("main › Items › 2 (active) › sentence", "Sentence 2 in the active.", "New."),
    ]


def test_the_report_tells_of_a_correction(load_study, member, client):
    study = load_study()
    Person(client).complete()
    editor = Editor.of(member(study, "owner"), study)
    editor.upload("items.csv", ITEMS.replace("Sentence 1 in the active.", "Mended."), replaces="items.csv")
    assert editor.post("publish").json()["code"] == "quotas_would_reset"
    assert editor.post("publish", correction=True).status_code == 200
    study = Study.objects.get()
    methods = Methods(Sample(study, ["human"]), DesignInWords(study), None, [], None, 0, is_final=True)
    assert (
        "(“Sentence 1 in the active.” became “Mended.”)"
        in dict(methods.paragraphs)["Materials and procedure"]
    )


def test_a_study_is_deleted_only_when_closed_and_confirmed(load_study, member, client):
    study, other = load_study(), load_study(slug="other")
    Person(client).complete(), Person(client, "other").complete()
    simulate(study, 1)
    under_way, owner = Person(client), member(study, "owner")
    Editor.of(owner, study)

    def delete(typed="small"):
        return owner.post("/admin/studies/small/delete/", {"confirm": typed}).status_code

    assert delete() == 409
    owner.post("/admin/studies/small/archive/")
    assert (delete(), Study.objects.get(slug="small").state) == (409, "closed")
    under_way.complete()
    assert (delete("smal"), delete()) == (400, 302)
    assert list(Study.objects.all()) == [other]
    assert (Participation.objects.count(), Answer.every.count()) == (1, 6)
