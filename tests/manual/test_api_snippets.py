"""The snippets of docs/how-to/api.md, run as they are printed against a real server."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.browser.chromium import serving
from tests.paths import ROOT
from tests.studies import MAIN, Person, write_study

pytestmark = [pytest.mark.xdist_group("manual"), pytest.mark.slow, pytest.mark.database]
MANUAL = (ROOT / "docs/how-to/api.md").read_text(encoding="utf-8")
ITEMS = 'item,sentence,code\n007,"Er sagte „Grüß dich“, zweimal.",NA\n8,"שלום ""עולם""",None\n'
EXCLUSION = {"excluded": True, "reason": "Asleep"}
SENTENCES = ["Er sagte „Grüß dich“, zweimal.", 'שלום "עולם"']


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One person has finished, one is excluded and one is under way."""
    home = tmp_path_factory.mktemp("manual")
    block = MAIN | {"lists": {}, "fillers": None, "order": {"fixed": True}}
    folder = write_study(home / "study", {"items.csv": ITEMS}, slug="my-study", blocks=[block])
    with serving(home, [folder], workers=False) as server, server.researcher() as api:
        Person(api, "my-study").complete(lambda step: 2 + step["position"])
        Person(api, "my-study").complete()
        api.post("studies/my-study/participations/2/decision", json=EXCLUSION).raise_for_status()
        Person(api, "my-study").answer((1, 7))
        token = api.headers["Authorization"].removeprefix("Token ")
        env = os.environ | {"FLORP_TOKEN": token, "no_proxy": "127.0.0.1", "LC_ALL": "C.UTF-8"}

        def run(*command):
            command = [word.replace("https://florp.example.edu", server.url) for word in command]
            done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stderr
            return done.stdout

        yield run


def snippet(language):
    """As printed, and again with the manual's arguments for keeping every cell as typed."""
    code = re.search(rf"```{language}\n(.*?)\n```", MANUAL, re.DOTALL)[1]
    assert len([line for line in code.splitlines() if line]) == 3
    arguments = re.search(rf"`([^`]*)`\s+in\s+{'R' if language == 'r' else 'pandas'}\b", MANUAL)[1]
    return code, f"{code.removesuffix(')')}, {arguments})"


def test_three_lines_of_pandas_read_an_export(run):
    plain, as_typed = snippet("python")
    show = "print(judgments[['participant', 'sentence', 'response']].to_json(orient='values'))"
    out = run(sys.executable, "-c", f"{plain}\n{show}\n{as_typed}\nprint([*judgments.item, *judgments.code])")
    rows, cells = out.splitlines()
    assert json.loads(rows) == [["P0001", SENTENCES[0], 3], ["P0001", SENTENCES[1], 4]]
    assert cells == "['007', '8', 'NA', 'None']"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_three_lines_of_r_read_an_export(run):
    plain, as_typed = snippet("r")
    show = "writeLines(c(judgments$participant, judgments$sentence, sum(judgments$response)))"
    cells = "stopifnot(!anyNA(judgments$code)); writeLines(c(judgments$item, judgments$code))"
    out = run(
        "Rscript", "--vanilla", "-e", "; ".join([*plain.splitlines(), show, *as_typed.splitlines(), cells])
    )
    assert out.splitlines() == ["P0001", "P0001", *SENTENCES, "7", "007", "8", "NA", "None"]
