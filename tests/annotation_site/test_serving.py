"""The commands that serve, as the README and docker-compose.yml run them."""

import re
import shutil
import signal
import socket
import stat
import subprocess
import sys

import httpx
import pytest
from ruamel.yaml import YAML

from tests.deployment import POSTGRES_URL, Deployment, free_port, wait_for
from tests.paths import ROOT
from tests.studies import Person, write_study


@pytest.mark.slow
def test_the_demo_prints_a_link_to_results_and_stops_cleanly(tmp_path):
    (tmp_path / "home").mkdir()  # It then has no database yet.
    with Deployment(tmp_path, postgres=False) as florp, httpx.Client(follow_redirects=True) as browser:
        florp.launch("server", [florp.program, "demo", "--port", str(florp.port)])
        link = wait_for(lambda: re.search(r"http\S+/sign-in/\S+", florp.log.read_text()), what="the link")[0]
        browser.get(link)
        assert "Rating English sentences" in browser.get(f"{florp.url}/admin/").text

        def shows(name):
            page = browser.get(f"{florp.url}/admin/studies/example-ratings/results/?name={name}").text
            return "For a paper" in page and "Simulated" in page

        wait_for(lambda: shows("agreement") and shows("mixed"), what="results")
        assert "DEBUG" not in browser.get(f"{florp.url}/nowhere").text
        assert stat.S_IMODE((tmp_path / "home/secret_key").stat().st_mode) == 0o600
        assert florp.kill("server", signal.SIGINT) == 0
        assert "Traceback" not in florp.log.read_text()


@pytest.mark.database
def test_a_port_in_use_is_one_message(tmp_path):
    with Deployment(tmp_path) as florp, socket.create_server(("127.0.0.1", florp.port)):
        done = florp.run("serve", "--port", florp.port, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "Choose another --port" in done.stderr


@pytest.mark.skipif(not POSTGRES_URL, reason="FLORP_TEST_DATABASE_URL is not set")
@pytest.mark.database
def test_the_compose_files_commands_variables_and_health_checks_work_on_native_servers(tmp_path):
    services = YAML(typ="safe").load(ROOT / "docker-compose.yml")["services"]
    unset = dict.fromkeys(services["web"]["environment"], "")
    with Deployment(tmp_path, env=unset, cold=True) as florp:

        def here(word):
            native = {"florp": florp.program, "python": sys.executable, "0.0.0.0": "127.0.0.1"}
            return native.get(word) or word.replace("8000", str(florp.port)).replace("$$", "$")

        def is_healthy(service):
            form, *words = map(here, services[service]["healthcheck"]["test"])
            check = subprocess.run(words, shell=form == "CMD-SHELL", env=florp.env, capture_output=True)
            return check.returncode == 0

        assert not is_healthy("web") and not is_healthy("worker")
        for name, service in (("server", "web"), ("worker", "worker")):
            florp.launch(name, list(map(here, services[service]["command"])))
        wait_for(lambda: is_healthy("web") and is_healthy("worker"), what="both health checks")

        florp.run("load", write_study(tmp_path / "small"), "--open")
        with florp.researcher() as api:
            Person(api).complete()
            wait_for(lambda: api.get("studies/small/analyses").json()["analyses"], what="a result")
        assert not (tmp_path / "home/florp.sqlite3").exists()
        assert [florp.kill(name, signal.SIGTERM) for name in ("server", "worker")] == [0, 0]


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
@pytest.mark.parametrize("ending", ["", "/"])
def test_the_compose_files_proxy_passes_every_page_on_whether_or_not_the_address_ends_in_a_slash(
    tmp_path, ending
):
    compose, address = YAML(typ="safe").load(ROOT / "docker-compose.yml"), f"http://127.0.0.1:{free_port()}"
    folders = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    with Deployment(tmp_path, postgres=False, env=folders | {"FLORP_URL": address + ending}) as florp:
        config = (
            compose["configs"]["caddy"]["content"]
            .replace("$$", "$")
            .replace("web:8000", f"127.0.0.1:{florp.port}")
        )
        (tmp_path / "Caddyfile").write_text(config.replace("{", "{\nadmin off\ndefault_bind 127.0.0.1", 1))
        command = compose["services"]["proxy"]["command"]
        florp.launch(
            "proxy", [word.replace("$$", "$").replace("/etc/caddy", str(tmp_path)) for word in command]
        )
        florp.serve()
        assert httpx.get(f"{address}/healthz").json() == {"status": "ok"}
