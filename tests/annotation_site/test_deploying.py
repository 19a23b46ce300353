"""`florp deploy` on a folder that stands for a new machine. over_https.py runs its files for real."""

import re
import shlex
import socket
import stat
import subprocess
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from annotation_site.deploying import address, carrying_out, files_and_commands
from tests.studies import files_in


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Commands are noted and not run. Those that hold a word of `failing` fail."""
    root = tmp_path / "root"
    (root / "run/systemd/system").mkdir(parents=True)
    (root / "etc").mkdir()
    (root / "etc/debian_version").write_text("12")
    machine = SimpleNamespace(root=root, ran=[], failing=set(), addresses=["127.0.0.1", "10.0.0.4"])

    def status_of(command):
        machine.ran.append(" ".join(command))
        return int(bool(machine.failing & set(command)))

    def interfaces():
        return {"eth0": [SimpleNamespace(family=socket.AF_INET, address=each) for each in machine.addresses]}

    monkeypatch.setattr(files_and_commands, "ROOT", root)
    monkeypatch.setattr(carrying_out, "status_of", status_of)
    monkeypatch.setattr(carrying_out, "HIDDEN_FROM_SERVICES", ())
    monkeypatch.setattr(carrying_out.os, "geteuid", lambda: 0)
    monkeypatch.setattr(address.psutil, "net_if_addrs", interfaces)
    return machine


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_print_shows_what_is_then_done_and_changes_nothing(florp, machine):
    before = files_in(machine.root)
    status, shown, _ = florp("deploy", "https://Studies.example.edu/", "--print")
    assert status == 0 and files_in(machine.root) == before and not machine.ran
    assert florp("deploy", "studies.example.edu")[0] == 0
    written = {path: text.decode() for path, text in files_in(machine.root).items() if path not in before}
    assert stat.S_IMODE(files_and_commands.on_disk(files_and_commands.VARIABLES).stat().st_mode) == 0o640
    assert "FLORP_FIRST_LINK=" in written.pop("etc/florp/variables") and len(written) == 6
    assert all(f"==> /{path} <==\n{text}" in shown for path, text in written.items())
    assert re.findall(r"(?m)^\$ (.*)", shown) == machine.ran[: shown.count("\n$ ") + 1]
    assert "shortlived" not in shown and "cloudsmith" not in shown


@pytest.mark.parametrize(("caddy", "needs_another"), [(None, True), ("2.6.2", True), ("v2.10.2 h1:x", False)])
def test_with_no_name_the_machines_own_address_gets_a_certificate(florp, machine, caddy, needs_another):
    assert "does not know its public address" in florp("deploy")[2] and not machine.ran
    machine.addresses.append("93.184.216.34")
    if caddy:
        write_program(machine.root / "usr/bin/caddy", f"echo {caddy}")
    assert florp("deploy")[0] == 0
    caddyfile = files_and_commands.on_disk(files_and_commands.CADDYFILE).read_text()
    assert "profile shortlived" in caddyfile and "default_sni 93.184.216.34" in caddyfile
    assert (machine.root / "etc/apt/sources.list.d/caddy-stable.list").exists() == needs_another


@pytest.mark.parametrize(
    "given", ["", "a.edu:8443", "a.edu/florp", "http://a.edu", "a.edu; ls", "::1", "10.0.0.4", "lab", "1.2.3"]
)
def test_an_address_that_can_get_no_certificate_changes_nothing(florp, machine, given):
    status, _, err = florp("deploy", given)
    assert status == 1 and "address" in err and not machine.ran


def test_a_machine_that_is_unfit_or_serves_another_site_is_left_alone(florp, machine):
    files_and_commands.on_disk(files_and_commands.CADDYFILE).parent.mkdir()
    files_and_commands.on_disk(files_and_commands.CADDYFILE).write_text("wiki.example.edu {\n}\n")
    assert "another site" in florp("deploy", "a.edu")[2]
    (machine.root / "run/systemd/system").rmdir()
    assert "running systemd" in florp("deploy", "a.edu")[2] and not machine.ran


def test_a_second_run_finishes_the_first_and_keeps_the_address_and_variables(florp, machine):
    machine.failing = {"restart"}
    assert "run `florp deploy` again" in florp("deploy", "a.edu")[2]
    (machine.root / "etc/passwd").write_text("root:x:0:0\nflorp:x:999:999\n")
    files_and_commands.on_disk(files_and_commands.VARIABLES).write_text("EMAIL_FROM=lab@a.edu\n")
    before, machine.failing, machine.ran = files_in(machine.root), set(), []
    assert florp("deploy")[0] == 0 and files_in(machine.root) == before
    assert not [each for each in machine.ran if "useradd" in each]


def test_the_server_runs_again_even_if_an_upgrade_fails(florp, machine):
    florp("deploy", "a.edu")
    machine.failing, machine.ran = {"--dry-run"}, []
    assert florp("deploy", "--upgrade", "mistyped.whl")[0] == 1 and len(machine.ran) == 1
    machine.failing = {"--force-reinstall"}
    assert florp("deploy", "--upgrade", "new.whl")[0] == 1
    assert machine.ran[-1] == "systemctl start florp.service"
    machine.failing = set()
    assert florp("deploy", "--upgrade", "new.whl")[0] == 0 and "florp deploy a.edu" in machine.ran[-1]


def test_the_command_passes_variables_and_arguments_on_as_they_stand(tmp_path, monkeypatch):
    write_program(tmp_path / "the venv/florp", 'printf "%s\\n" "$EMAIL_URL" "$FLORP_URL" "$@"')
    (variables := tmp_path / "variables").write_text("# A=1\nEMAIL_URL=smtp://u:$x&'y `z`@host\r\n\nB=2")
    monkeypatch.setattr(files_and_commands, "program", lambda: tmp_path / "the venv/florp")
    monkeypatch.setattr(files_and_commands, "VARIABLES", str(variables))
    monkeypatch.setattr(files_and_commands, "USER", subprocess.check_output(["id", "-un"], text=True).strip())
    script = files_and_commands.server_files(files_and_commands.Choices(host="a.edu"))[0].text
    said = subprocess.check_output(["sh", "-c", script, "florp", "two words", "$HOME"])
    assert said.decode().split("\n") == ["smtp://u:$x&'y `z`@host", "https://a.edu", "two words", "$HOME", ""]


@pytest.mark.django_db
def test_the_cloud_init_files_link_makes_the_first_account(florp, machine, client, settings):
    source = "git+https://example.edu/florp.git@v1#x='y'"
    _, out, err = florp("deploy", "a.edu", "--cloud-init", source)
    *_, install, deploy = map(shlex.split, YAML(typ="safe").load(out)["runcmd"])
    assert out.startswith("#cloud-config\n") and install[-1] == source and not machine.ran
    path = re.search(r"https://a.edu(/\S+)", err)[1]
    assert florp(*deploy[1:])[0] == 0 and client.get(path).status_code == 404
    settings.FLORP_FIRST_LINK = (
        files_and_commands.on_disk(files_and_commands.VARIABLES)
        .read_text()
        .split("FLORP_FIRST_LINK=")[1]
        .strip()
    )
    assert client.get(path).status_code == 200
    assert "has to download" in florp("deploy", "--cloud-init", "dist/florp.whl")[2]
