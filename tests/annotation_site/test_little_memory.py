"""A server that has little memory refuses what is past each limit, and stays up."""

import json
import resource
import sys

import pytest

from tests.annotation_site import huge_files
from tests.deployment import Deployment
from tests.studies import FILES, MAIN, Person, write_study

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("capped"),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to RLIMIT_AS"),
]
CAP_BYTES, CAP_SECONDS = 2 * 2**30, 120
# Otherwise the libraries reserve address space for each core and thread, and never use it.
THRIFTY = {"MALLOC_ARENA_MAX": "1", "ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "1"}
PLAIN = {"name": "main", "task": "likert", "options": {"text": "{sentence}"}, "items": "items.csv"}
GIVEN = PLAIN | {"lists": {"design": "given", "column": "list"}}
ABOUT = {"name": "about", "questions": [{"name": "notes", "text": "Any notes?", "type": "text"}]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("capped"), postgres=False, env=THRIFTY) as florp:
        client = florp.researcher()
        limits = f"ulimit -v {CAP_BYTES // 1024} -t {CAP_SECONDS}"
        command = [florp.program, "serve", "--port", str(florp.port), "--processes", "1"]
        florp.launch("server", ["bash", "-c", f'{limits}; exec "$@"', "-", *command])
        florp.wait_until_healthy()
        assert resource.prlimit(florp.processes["server"].pid, resource.RLIMIT_AS)[0] == CAP_BYTES
        with client:
            client.timeout = CAP_SECONDS * 5
            yield client
        assert "Traceback" not in florp.log.read_text()


def create(server, files, block=PLAIN):
    definition = {"format": 1, "slug": "large", "title": "Large", "blocks": [block]}
    folder = huge_files.zipped(FILES | {"study.yaml": json.dumps(definition)} | files)
    return server.post("studies", files={"file": ("study.zip", folder)})


def assert_refused(reply, words, status=400):
    assert reply.status_code == status and words in reply.json()["detail"], reply.text[:500]


def rows(count):
    return "sentence,list\n" + "".join(f"Sentence {n}.,{n + 1}\n" for n in range(count))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("study.yaml", lambda: "# a comment\n" * 25_000, "250 kB"),
        ("study.yaml", huge_files.nested_aliases, "expands to more than"),
        ("study.yaml", huge_files.aliases_of_a_long_text, "expands to more than"),
        ("items.csv", lambda: rows(200_001), "200,000 rows"),
        ("items.csv", lambda: b"x" * 100_000_001, "100 MB"),
        ("items.csv", huge_files.gzip_of_5_gb, "100 MB"),
        ("items.csv", huge_files.workbook_of_padding, "100 MB"),
        ("items.csv", huge_files.workbook_of_one_merged_cell, "100 MB"),
        ("items.csv", huge_files.parquet_of_one_text, "100 MB"),
    ],
)
def test_a_file_past_a_limit_makes_no_study(server, name, content, words):
    assert_refused(create(server, {name: content()}), words)
    assert server.get("studies/large").status_code == 404


def test_too_many_lists_or_too_many_judgments_make_no_study(server):
    assert_refused(create(server, {"items.csv": rows(10_001)}, GIVEN), "10,000")
    files = {"items.csv": rows(10_000), "fillers.csv": "sentence\n" + "A filler.\n" * 20_000}
    assert_refused(create(server, files, GIVEN | {"fillers": "fillers.csv"}), "200,010,000 judgments")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("table.parquet", huge_files.parquet_of_empty_rows),
        ("table.jsonl", huge_files.a_new_key_on_each_line),
        ("table.csv", huge_files.short_rows_under_a_wide_header),
    ],
)
def test_an_upload_of_too_many_cells_is_not_kept(server, name, content):
    assert_refused(server.post("uploads", files={"file": (name, content())}), "50,000,000 cells")
    assert server.get("uploads").json()["count"] == 0


def test_answers_past_a_limit_are_not_stored(server, tmp_path):
    folder = write_study(tmp_path, blocks=[ABOUT, MAIN])
    files = {file.name: file.read_text() for file in folder.iterdir()}
    assert server.post("studies?open=true", json={"files": files}).status_code == 201
    person = Person(server)
    assert_refused(person.answer(*[(2, 4)] * 1001), "1000")
    assert_refused(person.answer((1, {"notes": "x" * 10_001})), "10,000")
    assert_refused(person.answer((1, {"notes": "x" * 2**20})), "1 MB", 413)
    assert server.get(f"participations/{person.token}").json()["answered"] == []
    assert person.answer((1, {"notes": "x" * 10_000}), *[(2, 4)] * 999).json()["saved"][:2] == [1, 2]
