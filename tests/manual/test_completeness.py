"""The manual names everything that there is, and its commands work."""

import re
import shlex

import pytest

from analysis.registry import ANALYSES
from docs.make_reference import PAGES as GENERATED
from docs.make_reference import text_of
from experiments.spec.schema.blocks import OneTaskBlock, TrialBlock
from experiments.spec.schema.columns import RESERVED
from experiments.spec.schema.questionnaire import Question
from experiments.spec.schema.screens import Screen, Show
from experiments.spec.schema.study import StudySpec
from experiments.task_types.registry import get_task_type, task_names
from florp.cli.main import COMMANDS
from tests.paths import ROOT

DOCS = ROOT / "docs"
MODELS = [StudySpec, OneTaskBlock, TrialBlock, Screen, Show, Question]
WRITTEN = sorted(set(DOCS.rglob("*.md")) - set(GENERATED))
MOST_WORDS = 25_000
SETTINGS = (ROOT / "annotation_site/settings.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("reference/study-file.md", [key for model in MODELS for key in model.model_fields]),
        *(("reference/tasks.md", [task, *get_task_type(task).model_fields]) for task in task_names()),
        ("reference/columns.md", RESERVED),
        ("how-to/hosting.md", re.findall(r'env\.\w+\("(\w+)"', SETTINGS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_names_all_of_its_subject(page, names):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert names and not [name for name in names if not re.search(rf"`{name}[`: ]", text)]


@pytest.mark.parametrize("page", GENERATED, ids=lambda page: page.name)
def test_a_generated_page_is_up_to_date(page):
    assert page.read_text(encoding="utf-8") == text_of(page), "Run: python -m docs.make_reference"


def test_the_written_pages_keep_to_their_length():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in WRITTEN) <= MOST_WORDS


def test_only_pages_of_evidence_and_for_contributors_name_the_outside_data():
    naming = {page.name for page in WRITTEN if "../shared" in page.read_text(encoding="utf-8")}
    assert naming <= {"benchmarks.md", "replications.md", "contributing.md"}


def test_every_command_analysis_and_task_is_in_a_written_page():
    manual = "".join(page.read_text(encoding="utf-8") for page in WRITTEN)
    assert not [name for name in COMMANDS if not re.search(rf"florp {name}\b", manual)]
    assert not [name for name in ANALYSES if f"florp analyze {name} " not in manual]
    assert not [name for name in task_names() if not re.search(rf"(task:|florp new) {name}\b", manual)]


def test_every_link_leads_somewhere_and_every_page_is_linked():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}, (
                    page.name
                )
    pages = {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")} - {"index.md"}
    for contents in (DOCS / "index.md", ROOT / "mkdocs.yml"):
        assert not pages - set(re.findall(r"[\w/-]+\.md", contents.read_text(encoding="utf-8"))), (
            contents.name
        )


@pytest.mark.slow
def test_the_manuals_study_runs_as_written(florp, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "tutorial/command-line.md").read_text(encoding="utf-8")
    for command in re.findall(r"(?m)^florp ([^>\n]*)", page):
        status, _, err = florp(*shlex.split(command))
        assert status == 0, err
    assert (tmp_path / "results/result.json").exists() and (tmp_path / "judgments.csv").exists()
