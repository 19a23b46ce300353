import pytest
from django.core.management import call_command

from analysis.errors import FlorpError
from experiments.models.study import Study
from experiments.models.version import StimulusList
from experiments.operations.data.simulating import simulate
from experiments.operations.judgments.pooling import corrections_in
from experiments.operations.places.progress import overviews_of, progress_of
from experiments.operations.studies.publishing import load
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.build.design import read_design
from tests.studies import CONSENT, FILLERS, ITEMS, MAIN, Person, write_study

EDITED = {"items.csv": ITEMS.replace("Sentence 1 in the active.", "A better sentence.")}


def usable(study):
    return [each.usable for each in progress_of(study).lists]


def test_loading_again_or_a_resaved_table_makes_no_version(load_study):
    load_study()
    resaved = ("Title\r\n\r\n" + ITEMS.replace(",", ";").replace("item;", " Item ;")).encode("utf-16")
    assert load_study({"items.csv": resaved}).version.number == 1
    assert [change.description for change in Study.objects.get().changes.order_by("pk")] == [
        "Created the study.",
        "Changed the state from draft to open.",
    ]


def test_an_untouched_draft_is_edited_in_place(load_study):
    load_study(open=False)
    study = load_study(EDITED, open=False)
    assert study.version.number == 1 and study.version.stimuli.get(number=0).name == "main:1:active"
    simulate(study, 1)
    assert load_study(open=False).version.number == 2


def test_quotas_change_without_a_version_and_are_logged(load_study):
    load_study()
    study = load_study(participants_per_list=5)
    assert study.version.number == 1 and progress_of(study).quota == 10
    assert study.changes.latest("pk").description == "Changed participants_per_list from 2 to 5."


@pytest.mark.parametrize(
    "edit",
    [
        {"blocks": [CONSENT, MAIN]},
        {"blocks": [MAIN | {"options": {"text": "{sentence}", "points": 7}}]},
        {
            "blocks": [MAIN | {"options": {"text": "{words}"}}],
            "files": {
                "items.csv": ITEMS.replace("sentence", "words"),
                "fillers.csv": FILLERS.replace("sentence", "words"),
            },
        },
        {"files": {"fillers.csv": "item,note,sentence\n2,,Another filler.\n1,new,A plain filler.\n"}},
    ],
)
def test_an_edit_that_leaves_the_lists_keeps_their_completions(client, load_study, edit):
    load_study()
    Person(client).complete()
    study = load_study(**edit)
    assert (study.version.number, usable(study)) == (2, [1, 0])


def test_a_changed_list_needs_reset_quotas_and_the_others_keep_theirs(client, load_study, exported):
    load_study()
    for _ in range(2):
        Person(client).complete()
    under_way = Person(client, key="k")
    with pytest.raises(FlorpError, match=r"changes list 1 .* 2 participants .*--reset-quotas"):
        load_study(EDITED, title="Changed")
    assert (Study.objects.get().title, Study.objects.get().version.number) == ("Small", 1)

    study = load_study(EDITED, reset_quotas=True)
    assert usable(study) == [0, 1]
    assert Person(client, key="k").state["steps"] == under_way.state["steps"]
    under_way.complete()
    Person(client).complete()
    assert usable(study) == [1, 1]
    validate_if_due(study)
    assert under_way.row.exclusion_reason.startswith("edited_list")
    shown = {
        (row["version"], row["stimulus"], row["sentence"]) for row in exported(study) if row["list"] == "1"
    }
    assert shown >= {
        ("1", "main:1:active", "Sentence 1 in the active."),
        ("2", "main:1:active@2", "A better sentence."),
        ("1", "main:filler-1", "A plain filler."),
        ("2", "main:filler-1", "A plain filler."),
    }


def rated(**options):
    return [MAIN | {"options": {"text": "{sentence}", "low": "bad", "high": "good"} | options}]


@pytest.mark.parametrize(
    "options",
    [{"low": "good", "high": "bad"}, {"text": "It is false that {sentence}"}, {"prompt": "Is it true?"}],
    ids=["swapped ends", "negated text", "another question"],
)
def test_answers_to_another_question_never_pool(client, load_study, exported, options):
    load_study(blocks=rated())
    Person(client).complete()
    with pytest.raises(FlorpError, match="--reset-quotas"):
        load_study(blocks=rated(**options))
    study = load_study(blocks=rated(**options), reset_quotas=True)
    Person(client).complete()
    validate_if_due(study)
    rows = exported(study)
    old, new = ({row["stimulus"] for row in rows if row["version"] == each} for each in "12")
    assert old.isdisjoint(new)
    assert {(row["version"], row["excluded"]) for row in rows} == {("1", "1"), ("2", "0")}
    (now,) = overviews_of([study])
    assert (
        (now.usable, now.excluded)
        == (1, 1)
        == (
            study.participations.filter(excluded=False).count(),
            study.participations.filter(excluded=True).count(),
        )
    )

    study = load_study(blocks=rated(), reset_quotas=True)
    validate_if_due(study)
    assert {(row["version"], row["excluded"]) for row in exported(study)} == {("1", "0"), ("2", "1")}


def test_a_correction_keeps_the_people_and_is_logged_and_reported(client, load_study, exported, tmp_path):
    load_study()
    Person(client).complete()
    loaded = load(read_design(write_study(tmp_path / "edited", EDITED)), correction=True)
    assert usable(loaded.study) == [1, 0]
    assert "was “Sentence 1 in the active.”, and is now “A better sentence.”" in loaded.changes[0]
    assert "correction of 1 stimulus" in loaded.changes[1]
    for _ in range(2):
        Person(client).complete()
    study = load_study(EDITED, blocks=[CONSENT, MAIN])
    assert usable(study) == [2, 1]
    assert {row["stimulus"] for row in exported(study) if row["item"] == "1"} == {
        "main:1:active",
        "main:1:passive",
    }
    assert corrections_in(study) == {"main:1:active": ("Sentence 1 in the active.", "A better sentence.")}


@pytest.mark.parametrize(
    "edit",
    [
        {"blocks": rated(points=5)},
        {"blocks": rated(low="good", high="bad")},
        {"blocks": rated(), "files": {"fillers.csv": "sentence\nOnly one.\n"}},
    ],
)
def test_only_wording_can_be_corrected(client, load_study, tmp_path, edit):
    load_study(blocks=rated())
    Person(client).complete()
    with pytest.raises(FlorpError, match="it is no correction"):
        load(read_design(write_study(tmp_path / "edited", **edit)), correction=True)


def test_another_scale_is_another_list(client, load_study):
    load_study()
    Person(client).complete()
    with pytest.raises(FlorpError, match="--reset-quotas"):
        load_study(blocks=[MAIN | {"options": {"text": "{sentence}", "points": 5}}])


def test_a_load_that_fails_halfway_changes_nothing(load_study, monkeypatch):
    load_study()
    monkeypatch.setattr(StimulusList.objects, "bulk_create", lambda *_: 1 / 0)
    for slug in ("small", "new"):
        with pytest.raises(ZeroDivisionError):
            load_study(EDITED, slug=slug, title="Changed")
    assert [(each.title, each.versions.count()) for each in Study.objects.all()] == [("Small", 1)]


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
