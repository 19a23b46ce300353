"""Participants' variables in a study, and its report for Word and LaTeX."""

import io
from statistics import mean, stdev

import docx
import pandas as pd
import pytest
from PIL import Image

from analysis.display import column_cells
from analysis.results import Figure
from experiments.operations.jobs.scheduling import planned_analyses, request_analysis
from experiments.operations.reporting.preregistering import preregister
from experiments.operations.reporting.report import write_report
from experiments.operations.reporting.word import word_of
from experiments.operations.results.design_levels import design_levels
from experiments.operations.results.stored import DataVersion
from experiments.spec.schema.study import PlannedAnalysis
from tests.deployment import read_csv
from tests.experiments.admin.analysing import Page, run_jobs
from tests.studies import MAIN, Person

QUESTIONS = [
    {"name": "age", "text": "Age?", "type": "number"},
    {"name": "hand", "text": "Which hand?", "choices": ["left & $1", "right"]},
    {"name": "town", "text": "Your town?", "type": "text"},
    {"name": "phone", "text": "Your number?", "type": "text"},
]
KEYS = {
    "blocks": [{"name": "about", "questions": QUESTIONS}, MAIN],
    "validation": [{"rule": "control_mean", "where": {"kind": "filler"}, "min": 2}],
    "participants_per_list": 5,
}
AGES = (20, 24, 31, 77)
API = "/api/v1/studies/small/"


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    Image.new("RGB", (9, 9)).save(picture := io.BytesIO(), "png")
    monkeypatch.setattr(Figure, "render", lambda figure, format: picture.getvalue())


@pytest.fixture
def study(load_study, client):
    """The last person fails the control."""
    study = load_study(**KEYS)
    preregister(study)
    for age in AGES:
        about = {
            "age": age,
            "hand": "right" if age > 20 else "left & $1",
            "town": "=Ulm",
            "phone": f"555{age}",
        }

        def respond(step, about=about):
            return (
                about
                if "text" not in step
                else 1
                if about["age"] == 77
                else 2 + step["position"] * about["age"] % 5 + step["position"] % 2
            )

        Person(client).complete(respond)
    return study


def test_an_export_has_the_variables_only_on_request(study, researcher, exported):
    def export(query):
        return read_csv(researcher.get(f"{API}judgments.csv?{query}").getvalue().decode())

    rows = export("add_column=age&add_column=response_z&add_column=town")
    assert list(rows[0]) == [*exported(study)[0], "age", "response_z", "town"]
    own = [row for row in rows if row["age"] == "24" and row["kind"] != "questionnaire"]
    ratings = [int(row["response"]) for row in own]
    scores = [(each - mean(ratings)) / stdev(ratings) for each in ratings]
    assert len(own) == 6 and [float(row["response_z"]) for row in own] == pytest.approx(scores)
    assert {row["town"] for row in rows} == {"'=Ulm"}
    assert {(row["excluded"], row["response_z"]) for row in rows if row["age"] == "77"} == {("1", "")}
    assert {row["participation"] for row in export("hand=right&age=31")} == {"3"}
    assert {row["participation"] for row in export("age=21..31")} == {"2", "3"}
    parquet = researcher.get(f"{API}judgments.parquet?add_column=age").getvalue()
    assert set(pd.read_parquet(io.BytesIO(parquet))["age"]) == set(AGES)
    assert "Did you mean 'age'" in researcher.get(f"{API}judgments.csv?add_column=agee").json()["detail"]


def test_the_word_file_has_the_report_s_words_tables_and_figures(study, researcher):
    reply, page = researcher.get(f"{API}report.docx"), Page(write_report(study).html)
    file = docx.Document(io.BytesIO(reply.content))
    text = " ".join(each.text for each in file.paragraphs)
    assert "small-report.docx" in reply["Content-Disposition"] and "wordprocessingml" in reply["Content-Type"]
    for words in (
        "we excluded 1 (25%) for a mean response below 2 where kind is “filler”",
        "3 participants, with 18 judgments and 12 questionnaire answers",
        "ages ran from 20 to 31 (M = 25.0, SD = 5.6)",
        "2 of those kept answered “right” and 1 “left & $1”",
        "Spearman's ρ (Spearman, 1904)",
        "Spearman, C. (1904).",
    ):
        assert words in text and words in page.text
    tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in file.tables]
    assert page.tables["What became of each participation"] in tables
    assert len(file.inline_shapes) == len(page.values("src")) > 2
    assert not [typed for typed in ("Ulm", "55,5", "55520") if typed in f"{page.text} {text} {tables}"]
    assert "Cohen" not in text

    latex = researcher.get(f"{API}report.tex").text
    assert r"left \& \$1" in latex and "This is an interim report" in latex
    assert latex.count(r"\caption") - latex.count("(continued)") == [tag for tag, _ in page.elements].count(
        "table"
    )
    assert researcher.get(f"{API}report.pdf").status_code == 404


def test_a_wide_table_is_continued_with_its_labels_and_loses_no_number():
    head = "".join(f'<th class="number">c{n}</th>' for n in range(30))
    rows = "".join(
        f"<tr><td>{name}\x07</td>{''.join(f'<td>{name}{n}.000</td>' for n in range(30))}</tr>"
        for name in "12"
    )
    table = f"<caption></caption><thead><tr><th>id</th>{head}</tr></thead><tbody>{rows}</tbody>"
    pieces = docx.Document(io.BytesIO(word_of(f"<main><table>{table}</table></main>"))).tables
    last = [[cell.text for cell in piece.rows[2].cells] for piece in pieces]
    assert len(pieces) > 1 and {row[0] for row in last} == {"2"}
    assert [cell for row in last for cell in row[1:]] == [f"2{n}.000" for n in range(30)]


def test_restyling_a_planned_result_is_no_second_analysis_and_no_departure(study, load_study, member):
    request_analysis(study, PlannedAnalysis(analysis="describe", figures={"show_distribution": True}))
    assert "Behind each mean" in write_report(study).html
    run_jobs()
    text = Page(write_report(study).html).text
    assert "Behind each mean" in text and "not planned" not in text and "Nothing has changed since" in text
    files = study.results.get(name="describe").files
    assert r"\toprule" in bytes(files.get(name="conditions.tex").content).decode()
    assert (
        "conditions.tex" in member(study, "analyst").get("/admin/studies/small/results/?name=describe").text
    )

    before, study = DataVersion.of(study), load_study(**KEYS, figures={"width_mm": 85})
    assert DataVersion.of(study).data != before.data
    run_jobs()
    assert study.results.get(name="agreement").preview["settings"]["figures"] == {"width_mm": 85}
    assert "Nothing has changed since" in Page(write_report(study).html).text


def test_a_plan_can_name_the_variables(load_study):
    planned = {"analysis": "mixed", "formula": "response_z ~ voice * hand + age + (1 | item)"}
    plan = Page(preregister(load_study(**KEYS, analyses=[planned])).document).text
    assert "A linear mixed model." in plan and "could not work" not in plan


def test_a_questionnaire_s_choices_are_offered_as_levels(load_study):
    (block,) = design_levels(load_study(**KEYS))
    assert block["levels"]["hand"] == ["left & $1", "right"] and "town" not in block["levels"]


@pytest.mark.parametrize(
    ("analyses", "controls"),
    [
        ([{"control": "active"}], {"mixed": "active"}),
        ([{"control": "active", "name": "mine"}], {"mine": "active"}),
        ([{"control": "active"}, {"control": "passive"}], {"mixed": "active", "mixed 2": "passive"}),
        ([{"control": "active", "family": "gaussian"}], {"mixed": None, "mixed 2": "active"}),
        ([{"control": "active", "where": {"hand": "right"}}], {"mixed": None, "mixed 2": "active"}),
        ([{}], {"mixed": None, "mixed 2": None}),
    ],
)
def test_hypotheses_about_the_default_model_plan_no_second_model(load_study, analyses, controls):
    spec = load_study(**KEYS, analyses=[{"analysis": "mixed"} | each for each in analyses]).spec
    planned = {name: each for name, each in planned_analyses(spec).items() if each.analysis == "mixed"}
    assert {name: each.settings.get("control") for name, each in planned.items()} == controls


def test_each_model_has_its_own_methods_and_its_checks_are_in_the_appendix(study, load_study, researcher):
    stated = {
        "analysis": "mixed",
        "formula": "response ~ voice",
        "planned": {"x": {"passive": 1, "active": -1}},
    }
    load_study(**KEYS, analyses=[stated | {"name": "A"}, stated | {"name": "B", "link": "probit"}])
    researcher.post(f"{API}close")
    file = docx.Document(io.BytesIO(researcher.get(f"{API}report.docx").content))
    said = [each.text for each in file.paragraphs]
    own = [each for each in said if each.startswith(("A. ", "B. "))]
    assert len(own) == 2 and all("had fixed effects of voice" in each for each in own)
    residuals = [place for place, each in enumerate(said) if "Mean Pearson residuals" in each]
    assert residuals and min(residuals) > said.index("Appendix")
    assert any(each.startswith("Estimates are in probits. CI is a 95% confidence interval.") for each in said)
    planned = next(table for table in file.tables if table.cell(1, 0).text == "x")
    columns = {each.cells[0].text: each.cells[1].text for each in planned.columns}
    low, high = map(float, columns["CI"].replace("−", "-").strip("[]").split(","))
    assert (low + high) / 2 == pytest.approx(float(columns["estimate"].replace("−", "-")), abs=0.002)
    assert "p" in {run.text for each in file.paragraphs for run in each.runs if run.italic}


def test_a_bayes_factor_is_shown_no_more_exactly_than_it_is_known():
    assert column_cells("BF10", [1e6, 14.13, 0.0713, 1e-6]) == ["> 1,000", "14", "0.071", "< 0.001"]


def test_an_export_with_nobody_in_it_has_the_variables_headings(load_study, researcher):
    load_study(**KEYS)
    reply = researcher.get(f"{API}judgments.csv?add_column=age&add_column=response_z")
    assert reply.getvalue().decode().strip().endswith(",age,response_z")
