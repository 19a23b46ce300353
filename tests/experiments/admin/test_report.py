"""The report and the preregistration."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import pandas as pd
import pytest

from analysis.results import Figure
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.reporting.preregistering import preregister
from experiments.operations.reporting.report import write_report
from experiments.operations.results.stored import remove_analysis
from experiments.operations.studies.publishing import load, set_state
from experiments.operations.validation import verdicts
from experiments.operations.validation.verdicts import decide, validate_if_due
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from experiments.spec.schema.study import PlannedAnalysis
from tests.experiments.admin.analysing import SCRIPT, SVG, Page, by_length, run_jobs
from tests.studies import CHECKED, CONSENT, ITEMS, MAIN, Person

pytestmark = pytest.mark.slow
DRAW = Figure.render
PROLIFIC = {"platform": "prolific", "completion_code": "C0DE1234"}
WORKER = "5f3a9c0b1d2e4f6a7b8c9d0"


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """The figures have their own tests, and take most of the time."""
    monkeypatch.setattr(Figure, "render", lambda figure, format: SVG)


def report_of(study, **options):
    return Page(write_report(study, **options).html)


def changes_in(page):
    return [row["Change"] for row in page.table("What changed afterwards")]


def test_the_reports_numbers_are_those_of_the_export(load_study, client, member, exported):
    blocks = [CONSENT, *CHECKED["blocks"]]
    study = load_study(**CHECKED | {"blocks": blocks}, participants_per_list=3, recruitment=PROLIFIC)
    people = (Person(client, params={"PROLIFIC_PID": f"{WORKER}{n:x}"}) for n in range(16))
    next(people).finish(declined=True)
    (leaver := next(people)).answer((2, 4))
    leaver.fall_silent(4000)
    next(people).complete(lambda step: 1)
    next(people).complete(by_length())
    decide(study, 4, excluded=True, reason=f"{WORKER}3 wrote to say that a friend had answered.")
    validate_if_due(study)
    for offset in range(6):
        next(people).complete(by_length(offset))

    reply = member(study, "analyst").get("/admin/studies/small/report/")
    page, rows = Page(reply), pd.DataFrame(exported(study))
    usable = rows.query("status == 'completed' and excluded == '0'").astype({"response": int})
    targets = usable.query("kind == 'target'")
    assert "small-report.html" in reply["Content-Disposition"] and "nterim" not in page.text
    assert usable["participant"].nunique() == 6
    for words in (
        "We recruited 10 participants through Prolific",
        "1 declined consent, 1 left before the end and 8 finished",
        f"This left 6 participants, with {len(usable)} judgments",
        "4 items, each in 2 conditions of voice (active vs. passive)",
        "each participant saw 4 targets (2 in each condition) with 2 fillers and 1 attention check",
        f"fitted to {len(targets)} observations from 6 participants and 4 items",
        "Keep it maximal",
    ):
        assert words in page.text
    means = {row["condition"]: row["mean"] for row in page.table("By condition") if row["kind"] == "target"}
    expected = targets.groupby("condition")["response"].mean().to_dict()
    assert {name: float(mean) for name, mean in means.items()} == pytest.approx(expected, abs=0.0005)
    by_list = usable.groupby("list")["participant"].nunique().astype(str).to_dict()
    assert {row["List"]: row["Usable"] for row in page.table("Participations by list")} == by_list
    assert [row["Excluded by"] for row in page.table("Who was excluded")] == ["checks", "researcher"]

    methods = page.text.partition("Analysis.")[2].partition("Florp does not know")[0]
    assert "Terms were tested" in methods and "significant" not in methods
    assert WORKER not in page.text and "wrote to say" in page.text and "C0DE1234" not in page.text


def test_the_report_needs_no_other_file_and_a_script_stays_text(load_study, client, monkeypatch):
    monkeypatch.setattr(
        Figure, "render", lambda each, format: DRAW(each) if "Mean r" in each.caption else SVG
    )
    label = "<script>1</script>"
    questions = {"name": "about", "questions": [{"name": "pick", "text": SCRIPT, "choices": [SCRIPT, "b"]}]}
    items = ITEMS.replace(",active,", f",{label},").replace("Sentence 1", SCRIPT)
    study = load_study(
        {"items.csv": items, "consent.md": SCRIPT}, title=SCRIPT, blocks=[CONSENT, MAIN, questions]
    )
    registered = Page(preregister(study).document)
    for rating in (2, 4, 6):
        Person(client).complete(lambda step, rating=rating: rating if "points" in step else {"pick": SCRIPT})
    decide(study, 1, excluded=True, reason=SCRIPT)
    html = write_report(study).html
    for page in (Page(html), registered):
        assert SCRIPT in page.text and not page.runs_a_users_script
        assert not {tag for tag, _ in page.elements} & {"script", "link", "iframe", "object", "svg"}
        assert all(address.startswith(("#", "data:")) for address in page.values("src") + page.values("href"))
    assert not re.search(r"url\(|@import", html)
    assert Page(html).table("Answers")[0]["response"] == Page(html).table("Who was excluded")[0]["Reason"]
    picture = b64decode(Page(html).values("src")[0].partition(",")[2])
    assert len(picture) > len(SVG)
    assert not [node for node in ElementTree.fromstring(picture).iter() if node.tag.endswith("script")]


def test_an_interim_report_tests_no_hypothesis(load_study, client):
    study = load_study()
    assert "Nobody has finished this study yet." in report_of(study).text
    for offset in range(3):
        Person(client).complete(by_length(offset))
    page = report_of(study)
    assert "This is an interim report" in page.text and "Participants. [Interim" in page.text
    assert "This test waits" in page.text and "Fixed effects" not in page.tables


def test_a_report_that_runs_out_of_time_says_what_is_missing_and_has_it_worked_out(load_study, client):
    study = load_study()
    for offset in range(3):
        Person(client).complete(by_length(offset))
    study.jobs.all().delete()
    assert "The analysis “describe” is missing" in " ".join(write_report(study, seconds=0).cautions)
    run_jobs()
    page = report_of(study, seconds=0)
    assert "is missing" not in page.text and "3 participants gave 12 judgments" in page.text
    decide(study, 1, excluded=True, reason="Asleep")
    assert "2 participants gave 8 judgments" in report_of(study).text


def test_the_web_process_leaves_a_reports_analyses_to_a_worker(load_study, client, monkeypatch):
    study = load_study(**CHECKED, analyses=[{"analysis": "describe", "name": "none", "where": {"list": "9"}}])
    for offset in range(3):
        Person(client).complete(by_length(offset))
    validate_if_due(study)
    study.jobs.all().delete()
    monkeypatch.setattr(verdicts, "judge_elsewhere", pytest.fail)
    monkeypatch.setattr("experiments.operations.reporting.findings.analyze_as_planned", pytest.fail)
    assert "is still being worked out" in report_of(study, seconds=0.2).text
    assert study.jobs.filter(subject="describe").count() == 1
    monkeypatch.setattr("experiments.operations.reporting.findings.time.sleep", lambda seconds: run_jobs())
    text = report_of(study).text
    assert "3 participants gave" in text and "is still being worked out" not in text
    assert "There is no result." in text and "cancelled" not in text


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("likert", "12 items, each in the 4 conditions of a 2 × 2 design crossing particle"),
        ("forced_choice", "chose one of 2 options. The positions of the options on the screen were counter"),
        ("triad", "84 items. They were divided into 4 lists, and each participant saw 21 targets."),
    ],
)
def test_each_example_is_described(db, task, words):
    study = load(read_design(EXAMPLES / task)).study
    plan = Page(preregister(study).document).text
    simulate(study, 2)
    page = report_of(study, seconds=0)
    assert words in page.text and "These are simulated data" in page.text
    assert "[Simulated data] We simulated 2 participants." in page.text
    assert "could not work" not in plan and ("mixed model" in plan) == (task != "triad")


def test_an_imported_persons_name_stays_out(load_study, tmp_path):
    study = load_study(validation=[{"rule": "rt_floor", "min_ms": 100}])
    rows = [
        f"{WORKER}{who},{item},active,{1 + item * who % 7},{'' if who == 1 else 900}\n"
        for who in (1, 2, 3)
        for item in (1, 2, 3, 4)
    ]
    (path := tmp_path / "old.csv").write_text("participant,item,voice,response,rt_ms\n" + "".join(rows))
    import_file(study, path, ImportOptions({}, {}, False, None, None))
    request_analysis(study, PlannedAnalysis(analysis="describe", name=f"Without {WORKER}1"))
    run_jobs()
    text = report_of(study).text
    assert "We imported the judgments of 3 participants" in text and "Without [id]" in text
    assert WORKER not in text


def test_a_preregistration_states_the_plan_and_stays_as_it_was(load_study, member):
    study = load_study(**CHECKED, open=False, participants_per_list=3, recruitment=PROLIFIC)
    editor = member(study, "editor")

    def record():
        page = Page(editor.post("/admin/studies/small/preregistration/record/", follow=True))
        return next(attributes["href"] for _, attributes in page.elements if "data-fetch" in attributes)

    address = record()
    document = editor.get(address).content
    for words in (
        "No data had been collected in this study when this was exported, and it was not yet open.",
        "We will collect 6 usable participants, 3 on each of 2 lists, through Prolific.",
        "min_accuracy = 1",
        "response ~ voice + item + (1 + voice | participant)",
    ):
        assert words in Page(document.decode()).text
    assert record() == address and b"C0DE1234" not in document
    load_study(**CHECKED, open=False, participants_per_list=5)
    assert record() != address and editor.get(address).content == document
    assert "Nothing has changed since." in report_of(study).text


def test_a_preregistration_states_the_hypotheses_by_the_design_s_conditions(load_study):
    stated = {"planned": {"voice": {"active": 1, "passive": -1}}, "chance": 4, "equivalence": {"voice": 0.5}}
    analyses = [
        {"analysis": "mixed", "name": "stated", "equivalence_scale": "response"} | stated,
        {"analysis": "mixed", "name": "misspelt", "control": "pasive"},
    ]
    text = Page(preregister(load_study(open=False, analyses=analyses)).document).text
    for words in (
        "Planned contrast “voice”: active − passive.",
        "is tested for equivalence, within ±0.5 rating points.",
        "compared with chance, which is 4: active; passive.",
        "No other pairs of conditions are compared.",
        "no condition 'pasive'. Did you mean 'passive'?",
    ):
        assert words in text


def test_the_report_lists_whatever_changed_after_the_preregistration(load_study, client):
    study = load_study(blocks=[CONSENT, MAIN], participants_per_list=3)
    preregister(study)
    for offset in range(2):
        Person(client).complete(by_length(offset))
    assert "before data collection, and we did not depart from that plan" in report_of(study).text

    request_analysis(study, PlannedAnalysis(analysis="mixed")).delete()
    for name in ("kept", "hidden"):
        request_analysis(study, PlannedAnalysis(analysis="agreement", measure="percent", name=name))
    run_jobs()
    remove_analysis(study, "hidden")
    decide(study, 1, excluded=True, reason="Asleep")
    load_study(blocks=[CONSENT, MAIN], participants_per_list=3, abandon_after=60)
    study = load_study(
        {"items.csv": ITEMS.replace("Sentence 4 in the active", "Reworded"), "consent.md": "Sure?"},
        blocks=[CONSENT, MAIN | {"options": {"text": "{sentence}", "low": "bad"}}],
        participants_per_list=4,
        validation=[{"rule": "rt_floor", "min_ms": 100}],
        analyses=[{"analysis": "describe", "name": "fillers", "where": {"kind": "filler"}}],
        reset_quotas=True,
    )
    # Exporting again, now that there is data, must hide nothing.
    assert "exported after data had arrived" in preregister(study).document
    set_state(study, "closed")
    page = report_of(study, seconds=0)
    expected = [
        "The quota of each list changed from 3 to 4",
        "options.low changed from",
        "The page “consent” was edited",
        "1 stimulus was edited",
        "The rule “rt_floor” was added (min_ms = 100",
        "The analysis “fillers” was added",
        "A researcher excluded participation 1: “Asleep”",
        "a place is given back was changed, and later changed back",
        "A test was asked for once before the study was full or closed",
        "1 unplanned analysis was run on the data, and then deleted",
        "It ended with 0 usable participations of 8 planned",
        "The analysis “kept” was run, but was not planned",
    ]
    changes = changes_in(page)
    assert len(changes) == len(expected), changes
    assert not [words for words, change in zip(expected, changes, strict=True) if words not in change]
    assert f"we report {len(expected)} departures from that plan" in page.text


def test_the_commands_write_both_documents(load_study, florp, tmp_path):
    load_study()
    status, out, _ = florp("preregister", "small")
    assert status == 0 and "Planned analyses" in out
    status, out, err = florp("report", "small", "--out", tmp_path / "report.html")
    assert (status, out) == (0, "") and "Nobody has finished" in err
    assert "Nothing has changed since." in (tmp_path / "report.html").read_text()


def test_the_report_claims_no_lists_order_or_browser_for_imported_people(load_study, tmp_path):
    study = load_study()
    rows = [
        f"{who},{item},{voice},{1 + (item + len(who)) % 7}"
        for who in ("ann", "bo")
        for item in range(1, 5)
        for voice in ("active", "passive")
    ]
    (tmp_path / "old.csv").write_text("\n".join(["participant,item,voice,response", *rows]), encoding="utf-8")
    import_file(study, tmp_path / "old.csv", ImportOptions())
    page = report_of(study)
    assert (
        "We imported the judgments of 2 participants" in page.text
        and "The materials were 4 items" in page.text
    )
    assert not re.search("Latin square|order of trials|browser|each participant saw|on each list", page.text)
    assert "Participations by list" not in page.tables
