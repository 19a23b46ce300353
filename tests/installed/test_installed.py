"""Florp as its users install it: into a fresh environment, and run far from the checkout."""

import re
import subprocess
import sys
from urllib.parse import urljoin

import httpx
import pytest

from tests.deployment import Deployment, wait_for
from tests.paths import ROOT
from tests.studies import Person


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, environment, tmp_path_factory):
    """The folder of the installed commands. The second way finds the first one's dependencies in place."""
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        dist = tmp_path_factory.mktemp("dist")
        run(sys.executable, "-m", "build", "--outdir", dist, ROOT)
        (source,) = dist.glob("*.whl")
    run(environment / "pip", "uninstall", "--yes", "florp")
    run(environment / "pip", "install", "--no-compile", source)
    return environment


def test_a_new_study_runs_to_its_results(installed, tmp_path):
    with Deployment(tmp_path, program=installed / "florp") as florp:
        florp.run("manage", "check", "--fail-level", "WARNING")
        for paradigm in ("picture_choice", "listening"):
            florp.run("new", paradigm, paradigm)
            florp.run("check", paradigm)
        florp.run("new", "triad", "motion")
        florp.run("load", "motion", "--open")
        florp.serve()
        page = httpx.get(f"{florp.url}/s/motion/").raise_for_status()
        sign_in = httpx.get(f"{florp.url}/admin/login/").raise_for_status()
        assets = re.findall(r'"(/static/[^"]+)"', page.text + sign_in.text)
        assert any(asset.endswith("participant/main.js") for asset in assets)
        for asset in assets:
            httpx.get(urljoin(florp.url, asset)).raise_for_status()

        with florp.researcher() as api:
            assert Person(api, "motion").complete()["code"] == "THANKS"
            assert len(florp.export("motion")) == 21
            wait_for(lambda: api.get("studies/motion/analyses").json()["analyses"], what="a result")


def test_it_works_beside_the_users_own_analysis_py(installed, tmp_path):
    (tmp_path / "analysis.py").write_text("raise SystemExit('the wrong module')")
    (tmp_path / "ratings.csv").write_text("rater,unit,response\na,1,x\nb,1,x\na,2,y\nb,2,x\n")
    script = (
        "import florp\n"
        "result = florp.analyze('agreement', 'ratings.csv', rater='rater', unit='unit', measure='percent')\n"
        "print(florp.__file__, result.to_json())"
    )
    printed = run(installed / "python", "-c", script, cwd=tmp_path)
    assert printed.startswith(str(installed.parent)) and ": 0.5" in printed
