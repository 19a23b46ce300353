"""Every example of the manual is checked against the real command and schema, and the whole ones are run."""

import re
import shlex
import sys
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import click
import pandas as pd
import pytest

from analysis.figure_style import FigureStyle
from analysis.formats.yaml_file import YamlFile
from analysis.pydantic_faults import parse
from analysis.registry import ANALYSES, get_analysis
from experiments.spec.schema.study import StudySpec
from experiments.task_types import registry
from florp.cli.analysis_flags import settings_from
from florp.cli.main import florp as root_command
from tests.paths import ROOT

PAGES = {
    page.relative_to(ROOT).as_posix().removeprefix("docs/"): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
BLOCK = {"name": "main", "task": "likert", "options": {"text": "{sentence}"}, "items": "items.csv"}
STUDY = {"slug": "example", "title": "Example", "blocks": [BLOCK]}


class Example(NamedTuple):
    page: str
    language: str
    file: str
    code: str


EXAMPLES = [
    Example(page, language, file, dedent(code))
    for page, text in PAGES.items()
    for language, file, code in re.findall(r'(?ms)^ *```(\w*)(?: title="(.*?)")?\n(.*?)^ *```', text)
]


def examples(language):
    return [pytest.param(each, id=each.page) for each in EXAMPLES if each.language == language]


def commands(page):
    """The arguments of each florp line, up to any redirection."""
    script = "".join(each.code for each in EXAMPLES if (each.page, each.language) == (page, "sh"))
    for line in re.findall(r"(?m)^(?:docker compose exec web )?florp (.*)", script.replace("\\\n", "")):
        yield list(takewhile(lambda word: word not in (">", "|", "&&"), shlex.split(line, comments=True)))


def parsed(arguments):
    """The context of the innermost command, which is not run."""
    context, command = None, root_command
    while isinstance(command, click.Group):
        # A command keeps its help option from its first use, so the settings must be the real ones.
        context = click.Context(command, context, **command.context_settings)
        _, command, arguments = command.resolve_command(context, list(arguments))
    return command.make_context(command.name, arguments, context)


@pytest.fixture
def with_a_new_task_and_analysis(monkeypatch, tmp_path):
    """Florp also looks for its modules and examples in the folder where extending.md's files go."""
    for package in ("analysis", "experiments.task_types"):
        module = import_module(package)
        monkeypatch.setattr(module, "__path__", [*module.__path__, str(tmp_path / package.replace(".", "/"))])
    names = registry._module_names()
    monkeypatch.setattr(registry, "_module_names", lambda: [*names, "prominence"])
    monkeypatch.setattr("experiments.spec.files.examples.EXAMPLES", tmp_path / "experiments/examples")
    monkeypatch.setitem(ANALYSES, *re.search(r'`"(\w+)": "(.*?)"`', PAGES["extending.md"]).groups())
    yield
    for module in ("analysis.pace", "experiments.task_types.prominence"):
        sys.modules.pop(module, None)


WHOLE = sorted({each.page for each in EXAMPLES if each.file})


@pytest.mark.parametrize("page", WHOLE)
def test_a_page_that_gives_its_files_runs_as_written(page, florp, stored, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    for each in EXAMPLES:
        if each.page == page and each.file:
            Path(each.file).parent.mkdir(parents=True, exist_ok=True)
            Path(each.file).write_text(each.code, encoding="utf-8")
    if page == "extending.md":
        request.getfixturevalue("with_a_new_task_and_analysis")
    for arguments in commands(page):
        status, out, err = florp(*arguments)
        assert status == 0, err
    assert arguments[0] == "analyze" and out


@pytest.mark.parametrize("page", [page for page in PAGES if page not in WHOLE and any(commands(page))])
def test_the_command_takes_every_other_line(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)
    for arguments in commands(page):
        context = parsed(arguments)
        if arguments[0] == "analyze" and not context.params["file"]:
            model = get_analysis(context.command.name).settings
            own = (name for name in model.model_fields if name != "figures")
            flags = settings_from(model, {name: context.params[name] for name in own})
            style = {name: context.params[name] for name in FigureStyle.model_fields}
            flags["figures"] = settings_from(FigureStyle, style)
            assert parse(model, flags).model_fields_set == set(flags)
        else:
            assert context.command.name in arguments


def as_a_study(data):
    """A fragment, put where it belongs in a study."""
    if isinstance(data, list):
        return STUDY | ({"validation": data} if "rule" in data[0] else {"blocks": data})
    block = {key: BLOCK[key] for key in ("name", "items")} if "trial" in data else BLOCK
    return STUDY | ({"blocks": [block | data]} if set(data).isdisjoint(StudySpec.model_fields) else data)


@pytest.mark.parametrize("example", [each for each in examples("yaml") if not each.values[0].file])
def test_the_schema_takes_every_other_yaml_block(example):
    indented = example.code.replace("\n", "\n  ")
    data = YamlFile(f"example:\n  {indented}".encode(), example.page).data["example"]
    if "rules" in data:
        assert parse(get_analysis("validation").settings, data).rules
    else:
        assert parse(StudySpec, as_a_study(data)).blocks


def test_the_python_example_runs(tmp_path, monkeypatch):
    """That of api.md needs a server, so tests/live runs it."""
    monkeypatch.chdir(tmp_path)
    [example] = [e for e in EXAMPLES if e.language == "python" and not e.file and e.page != "how-to/api.md"]
    ratings = [(who, item, item + (who == item)) for who in range(3) for item in range(4)]
    names = {"frame": pd.DataFrame(ratings, columns=["participant", "item", "response"])}
    exec(example.code, names)
    assert 0 < names["result"].summary["estimate"] < 1 and Path("results/result.json").exists()
