"""Studies and drafts from before markup go on showing tags as typed."""

import gzip
import json
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest

from experiments.spec.files.rewriting import read_definition
from tests.deployment import Deployment

with_markup = import_module("experiments.migrations.0013_markup").with_markup
MIGRATED = """\
# Notes on the café study.
blocks:
-   name: consent   # Approved.
    consent: consent.md

-   &base
    task:   likert  # Seven points.
    markup: false
    name: 'one'
    options: {text: "<b>{sentence}</b>"}
-   {name: two, task: "triad", markup: false}
-   <<: *base
    name: three
    markup: false"""
RELOAD = """
from experiments.models.study import Study
from experiments.operations.studies.publishing import files_of, load
from experiments.spec.build.design import read_design
print([load(read_design(files_of(study))).changes for study in Study.objects.all()])
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_key_is_added(newline):
    old = MIGRATED.replace("\n    markup: false", "").replace(", markup: false", "")
    old, new = (text.replace("\n", newline).encode() for text in (old, MIGRATED))
    assert with_markup(old) == new == with_markup(new)


def test_json_stays_json():
    old = json.dumps({"blocks": [{"task": "likert", "name": "a"}]}, indent=1).encode()
    assert json.loads(with_markup(old)) == {"blocks": [{"task": "likert", "name": "a", "markup": False}]}


@pytest.mark.parametrize(
    "text", ["x: &a likert\nblocks:\n- task: *a\n", "blocks:\n- task: >-\n    likert\n  name: a"]
)
def test_an_unusual_layout_gets_the_key_too(text):
    block = read_definition(with_markup(text.encode()))["blocks"][0]
    assert (block["task"], block["markup"]) == ("likert", "false")


@pytest.mark.parametrize(
    "content", [b"", b"blocks: 3", b"blocks: [1, null, {page: a.md}]", b"blocks: [", b"- a"]
)
def test_a_faulty_draft_is_left_alone(content):
    assert with_markup(content) == content


def study_files(path):
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT content FROM experiments_{} WHERE path = 'study.yaml' ORDER BY id"
        tables = ("studyfile", "draftfile")
        return [content for table in tables for (content,) in database.execute(query.format(table))]


@pytest.mark.slow
def test_a_released_server_gets_the_key_and_no_new_version(tmp_path):
    (path := tmp_path / "home/florp.sqlite3").parent.mkdir()
    frozen = Path(__file__).with_name("3") / "server.sql.gz"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(gzip.decompress(frozen.read_bytes()).decode())
    before = study_files(path)
    with Deployment(tmp_path, postgres=False) as florp:
        florp.run("status", "paid")
        after = study_files(path)
        with closing(sqlite3.connect(path)) as database:
            stored = [
                json.loads(each) for (each,) in database.execute("SELECT definition FROM experiments_study")
            ]
        assert florp.run("manage", "shell", "-v0", "-c", RELOAD).stdout.strip() == str([[]] * len(stored))
    assert len(after) > len(stored) > 1
    for definition in [*stored, *map(read_definition, after)]:
        assert {str(block["markup"]).lower() for block in definition["blocks"] if "task" in block} == {
            "false"
        }
    for old, new in zip(before, after, strict=True):
        lines = new.replace(b', "markup": false', b"").splitlines()
        assert [line for line in lines if line.strip() != b"markup: false"] == old.splitlines()
