import pytest

from analysis.errors import FlorpError
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.judgments.filtered_export import export_judgments
from experiments.operations.places.progress import progress_of
from experiments.operations.studies.publishing import load
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.build.design import read_design
from tests.analysis.formats import ibex_files as ibex
from tests.deployment import read_csv
from tests.experiments.api.test_steps import SCREENER
from tests.paths import SHARED, needs_shared
from tests.studies import CHECKED, Person


@pytest.fixture
def importing(load_study, tmp_path, exported):
    study = load_study(open=False)

    def importing(text, *columns, **options):
        (tmp_path / "outside.csv").write_text(text)
        asked = ImportOptions(keep_names=True, **options)
        importing.warnings = import_file(study, tmp_path / "outside.csv", asked).warnings
        return [" ".join(row[name] for name in columns) for row in exported(study)]

    return importing


@pytest.mark.parametrize(
    "text",
    [
        "participant,item,voice,response,rt_ms\nann,2,passive,3,812\nann,1,,6.0,\n",
        "Subject; Item ;Condition;Response;RT_ms\nann;2;passive;3;812,0\nann;filler-1;;6;NA\n",
        "participant,sentence,response,rt_ms\n"
        "ann,<b>sentence&nbsp;2</b> in the passive,3,812\nann,A plain filler.,6,\n",
        "participant,list,kind,item,response,rt_ms\nann,1,target,2,3,812\nann,1,filler,1,6,\nann,1,target,3,,\n",
    ],
)
def test_rows_find_their_stimuli(importing, text):
    assert importing(text, "participant", "source", "status", "list", "stimulus", "response", "rt_ms") == [
        "ann imported completed 1 main:2:passive 3 812.0",
        "ann imported completed 1 main:filler-1 6 ",
    ]


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("bob,9,active,,3", "no stimulus with the item '9'"),
        ("bob,2,middle,,3", "not with this text or condition"),
        ("bob,2,active,Something else.,3", "not with this text or condition"),
        ("bob,2,,,3", "fits both"),
        ("bob,2,active,,8", "the response is '8', but a rating is a whole number from 1 to 7"),
        (",2,active,,3", "'participant' is empty"),
    ],
)
def test_one_bad_row_stops_the_import_unless_it_is_skipped(importing, row, complaint):
    text = f"participant,item,voice,sentence,response\nann,3,active,,3\n{row}\n".replace("bob,2", "bob,3")
    with pytest.raises(FlorpError, match=f"outside.csv, row 3: .*{complaint}"):
        importing(text)
    assert importing("participant,item,voice,response\ncy,4,active,1\n", "participant") == ["cy"]
    assert importing(text, "participant", skip_unmatched=True) == ["cy", "ann"]


def test_importing_twice_adds_nothing_and_other_answers_are_refused(importing):
    text = "who,item,voice,rating\nann,3,active,3\n"
    with pytest.raises(FlorpError, match="no column 'participant'"):
        importing(text)
    columns = {"participant": "who", "response": "rating"}
    assert (
        importing(text, "response", columns=columns) == importing(text, "response", columns=columns) == ["3"]
    )
    with pytest.raises(FlorpError, match="'ann' was imported before"):
        importing(text.replace("e,3", "e,4"), columns=columns)


def test_an_export_imports_whole_and_holds_no_place(client, load_study, exported, tmp_path):
    keys = CHECKED | {"blocks": [SCREENER, *CHECKED["blocks"]]}
    study = load_study(**keys)
    for rating in (7, 1, None):
        person = Person(client)
        person.state |= person.answer((1, {"native": "Yes", "age": 30.5})).json()
        rating and person.complete(lambda step, rating=rating: rating)
    person.fall_silent(2000)
    validate_if_due(study)
    (tmp_path / "export.xlsx").write_bytes(b"".join(export_judgments(study, "xlsx")))
    copy = load_study(**keys, slug="copy")
    import_file(copy, tmp_path / "export.xlsx", ImportOptions(keep_names=True))
    aside = {"source": "", "exclusion_reason": ""}
    assert [row | aside for row in exported(copy)] == [row | aside for row in exported(study)]
    assert progress_of(copy).usable == 0


def test_a_stimulus_answered_twice_is_kept_with_a_warning(importing):
    assert importing("participant,item,voice,response\nann,3,active,3\nann,3,active,4\n", "response") == [
        "3",
        "4",
    ]
    assert "'ann' answers 'main:3:active' more than once" in importing.warnings[0]


def test_times_under_another_name_are_read_unless_they_look_like_seconds(importing):
    text = "participant,item,voice,response,RT\nann,3,active,3,0.812\n"
    with pytest.raises(FlorpError, match="'RT' looks like seconds"):
        importing(text)
    assert importing(text, "rt_ms", columns={"rt_ms": ""}) == [""]
    assert importing(text.replace("ann", "bo").replace("0.", ""), "rt_ms") == ["", "812.0"]


def rating(number, value, *logged, kind="target"):
    return ibex.trial(number, ("Scale", "rating", "Choice", value, 900), logged=logged, kind=kind)


@pytest.mark.parametrize("name", ["item", "Item", "itemID"])
def test_pcibex_rows_go_by_the_logged_item_and_their_type(importing, name):
    text = ibex.text(
        *(ibex.HEADER, ibex.columns([*ibex.EVENT, name, "voice", "Comments"])),
        *(rating(1, 7, 1, "active", kind="practice"), rating(2, 3, 1, "active")),
        rating(3, 5, 1, "", kind="filler"),
    )
    assert importing(text, "stimulus", "response") == ["main:1:active 3", "main:filler-1 5"]


def test_ibex_questions_go_by_their_text_and_others_never_by_their_number(importing):
    text = ibex.text(
        *(ibex.HEADER, ibex.columns(ibex.FIELD), ibex.row("Form", 1, "native", 1, kind="fill_in")),
        ibex.columns(ibex.QUESTION),
        ibex.row("Question", 2, "How tired are you?", 2, "NULL", 500, kind="fill_in"),
        ibex.row("Question", 3, "Sentence 1 in the active.", 6, "NULL", 500),
        ibex.row("Question", 4, "Sentence 2 in the passive.", 4, "NULL", 500),
    )
    assert importing(text, "stimulus", "response") == ["main:1:active 6", "main:2:passive 4"]


def test_matching_by_ibexs_number_alone_is_said(importing):
    text = ibex.text(ibex.HEADER, ibex.columns([*ibex.EVENT, "voice", "Comments"]), rating(2, 3, "active"))
    assert importing(text, "stimulus") == ["main:2:active"]
    assert "matched by Ibex's item number" in importing.warnings[0]


def test_a_trials_second_scale_does_not_pass_for_a_rating(importing):
    scales = ("Scale", "rating", "Choice", 2, 900), ("Scale", "sure", "Choice", 7, 1900)
    text = ibex.text(
        *(ibex.HEADER, ibex.columns([*ibex.EVENT, "Sentence", "Comments"])),
        ibex.trial(9, *scales, logged=["A plain filler."]),
    )
    with pytest.raises(FlorpError, match="--where field=rating or --where field=sure"):
        importing(text)
    assert importing(text, "stimulus", "response", where={"field": ["rating"]}) == ["main:filler-1 2"]


@needs_shared
def test_an_ibex_file_imports_directly(db, exported):
    study = load(read_design(SHARED / "studies/white-acceptability")).study
    report = import_file(study, SHARED / "data/white2015/raw/acceptability.ibex", ImportOptions())
    tidy = read_csv((SHARED / "data/white2015/acceptability_judgments.csv").read_text())
    assert (report.participations, report.judgments) == (96, 9792) and "Form 'consent'" in report.warnings[-1]
    assert [(row["list"], row["item"], row["response"], float(row["rt_ms"])) for row in exported(study)] == [
        (row["list"], row["item"], row["response"], float(row["rt_ms"])) for row in tidy
    ]


JSPSYCH = "subject,item,voice,trial_type,response\n"


@pytest.mark.parametrize(
    ("pressed", "stored"), [("60", "71"), ("35", "46"), ("71", "71")], ids=["ends", "middle", "recoded"]
)
def test_jspsych_buttons_count_from_zero(importing, pressed, stored):
    rows = [
        f"ann,{item},active,html-button-response,{each}\n" for item, each in zip("13", pressed, strict=True)
    ]
    assert importing(JSPSYCH + "".join(rows), "response") == list(stored)


@pytest.mark.parametrize("skip", [False, True])
def test_ratings_from_zero_are_never_stored_one_too_low(importing, skip):
    with pytest.raises(FlorpError, match=r"row 3: .*count its buttons from 0"):
        importing("participant,item,voice,response\nann,1,active,6\nann,3,active,0\n", skip_unmatched=skip)


def test_skipping_is_not_advised_for_responses_in_another_coding(importing):
    with pytest.raises(FlorpError) as raised:
        importing("participant,item,voice,response\nann,1,active,6\nann,3,active,9\n")
    assert "--skip-unmatched" not in str(raised.value)
