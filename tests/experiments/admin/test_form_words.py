"""Pages and documents name settings as the forms do."""

import ast
import json
import re

from experiments.admin.forms.fields import describe_study
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.report import write_report
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from experiments.spec.schema.study import PlannedAnalysis
from tests.experiments.admin.analysing import Page, by_length, run_jobs
from tests.paths import ROOT
from tests.studies import Person

FLAG = re.compile(r"\s--[a-z]")


def test_no_form_s_help_names_a_flag():
    assert not FLAG.search(json.dumps(describe_study()))


def test_the_dashboard_and_the_report_say_in_the_form_s_words_why_an_analysis_failed(
    load_study, client, member
):
    planned = {"analysis": "mixed", "family": "gaussian", "order": ["1", "2"]}
    study = load_study(participants_per_list=1, analyses=[planned])
    for offset in range(2):
        Person(client).complete(by_length(offset))
    study.jobs.all().delete()
    request_analysis(study, PlannedAnalysis(**planned))
    run_jobs()
    dashboard = Page(member(study, "owner").get("/admin/studies/small/")).text
    assert "Analysis: Mixed model" in dashboard
    for text in (dashboard, Page(write_report(study).html).text):
        assert "“Order” is for a response in categories" in text and not FLAG.search(text)


def test_documents_say_which_column_each_option_is(db):
    study = load(read_design(EXAMPLES / "forced_choice")).study
    first, second = study.spec.task_blocks[0].task_type.choices
    said = " ".join(DesignInWords(study).sentences(past=True))
    assert f"option 1 is the column “{first}” and option 2 is the column “{second}”" in said


def test_no_message_of_an_analysis_spells_a_flag_out():
    """A form can name a setting by its label only where the message has it as {--setting}."""
    spelt = [
        f"{path.name}: {node.value}"
        for path in (ROOT / "analysis").rglob("*.py")
        if path.name not in ("r_script.py", "r_table.py", "messages.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.search(r"(^| )--[a-z]", node.value)
    ]
    assert spelt == []
