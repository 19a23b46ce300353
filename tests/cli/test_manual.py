"""The manual names everything that there is, and its commands work."""

import re
import shlex

import pytest

from analysis.registry import ANALYSES
from docs.make_reference import PAGE, reference
from experiments.spec.blocks import TaskBlock
from experiments.spec.columns import RESERVED
from experiments.spec.questionnaire import Question
from experiments.spec.schema import StudySpec
from experiments.task_types.registry import get_task_type, task_names
from florp.cli.main import COMMANDS
from tests.paths import ROOT

DOCS = ROOT / "docs"
MODELS = [StudySpec, TaskBlock, Question]
TASKS = (DOCS / "study-file.md").read_text(encoding="utf-8").split("\n## Tasks")[1].split("\n## ")[0]
GUIDES = dict.fromkeys(task_names()) | {
    task: page
    for tasks, page in re.findall(r"(?m)^\| (`.*?`) \|.*\]\(([\w-]+\.md)", TASKS)
    for task in re.findall(r"\w+", tasks)
}
SETTINGS = (ROOT / "annotation_site/settings.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("study-file.md", [*task_names(), *(key for model in MODELS for key in model.model_fields)]),
        *((page, set(get_task_type(task).model_fields) - {"prompt"}) for task, page in GUIDES.items()),
        ("data.md", RESERVED),
        ("command-line.md", COMMANDS),
        ("deployment.md", re.findall(r'env\.\w+\("(\w+)"', SETTINGS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_names_all_of_its_subject(page, names):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert names and not [name for name in names if not re.search(rf"`{name}[`: ]", text)]


def test_the_command_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python -m docs.make_reference"


def test_every_analysis_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert not [name for name in ANALYSES if f"florp analyze {name} " not in manual]


def test_every_link_leads_somewhere_and_every_page_is_linked():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}, (
                    page.name
                )
    pages = {page.name for page in DOCS.glob("*.md")} - {"index.md"}
    for contents in (DOCS / "index.md", ROOT / "mkdocs.yml"):
        assert not pages - set(re.findall(r"[\w-]+\.md", contents.read_text(encoding="utf-8"))), contents.name


@pytest.mark.slow
def test_the_manuals_study_runs_as_written(florp, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"(?m)^florp ([^>\n]*)", (DOCS / "command-line.md").read_text(encoding="utf-8"))
    for command in commands:
        status, _, err = florp(*shlex.split(command))
        assert status == 0, err
    assert (tmp_path / "results/result.json").exists() and (tmp_path / "judgments.csv").exists()
