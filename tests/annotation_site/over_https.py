"""Runs the files of `florp deploy` for real: python -m tests.annotation_site.over_https

Caddy gets a certificate from Pebble, a test server of Let's Encrypt's, and Chromium takes a study with
pictures through it. systemd and cloud-init check their files. It needs root, Caddy 2.10.1 or newer, and
Debian's pebble, cloud-init, iproute2 and libnss3-tools. It runs in a network of its own, with only loopback.
"""

import json
import os
import socket
import ssl
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import httpx

from annotation_site.deploying import files_and_commands
from tests.browser import robot
from tests.browser.chromium import PHONE, chromium
from tests.browser.participant import Participant
from tests.deployment import Deployment, wait_for
from tests.media import picture
from tests.studies import write_study

PEBBLE = "https://127.0.0.1:14000/dir"
FILES = {"red.png": picture("red"), "blue.png": picture("blue"), "scenes.csv": "scene\nred.png\nblue.png\n"}
BLOCK = {
    "name": "main",
    "items": "scenes.csv",
    "show": {"picture": "{scene}", "alt": "A colour"},
    "task": "forced_choice",
    "options": {"labels": ["Yes", "No"]},
}
PICTURES = "[...document.querySelectorAll('section img')].map((each) => each.naturalWidth)"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def check_units(folder):
    with patch.object(files_and_commands, "COMMAND", str(folder / "florp")):
        files = files_and_commands.server_files(files_and_commands.Choices(host="studies.example.edu"))
    for file in files:
        (path := folder / Path(file.path).name).write_text(file.text)
        path.chmod(file.mode)
    units = [folder / Path(file.path).name for file in files if "/systemd/" in file.path]
    # It ends well even after it has ignored a misspelt key, so it must also be silent.
    assert not (said := run("systemd-analyze", "verify", *units)), said
    print(f"systemd-analyze verify: {len(units)} units pass")


def check_cloud_init(folder):
    made = Deployment(folder).run("deploy", "--cloud-init", "git+https://example.edu/florp.git")
    (path := folder / "user-data").write_text(made.stdout)
    print("cloud-init schema:", run("cloud-init", "schema", "--config-file", path).splitlines()[-1])


def start_pebble(florp, folder):
    """Return the certificate that its own server has, and its root, and whether it knows profiles."""
    own, key = folder / "pebble.pem", folder / "pebble.key"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=pebble -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-out", own, "-keyout", key)
    config = {
        "listenAddress": "127.0.0.1:14000",
        "managementListenAddress": "127.0.0.1:15000",
        "certificate": str(own),
        "privateKey": str(key),
        "httpPort": 80,
        "tlsPort": 443,
        "profiles": {"shortlived": {"description": "Six days", "validityPeriod": 160 * 3600}},
    }
    (folder / "pebble.json").write_text(json.dumps({"pebble": config}))
    florp.launch("pebble", ["env", "PEBBLE_VA_NOSLEEP=1", "pebble", "-config", str(folder / "pebble.json")])
    has_profiles = "profiles" in fetched(PEBBLE, own).json()["meta"]
    (root := folder / "root.pem").write_text(fetched("https://127.0.0.1:15000/roots/0", own).text)
    return own, root, has_profiles


def fetched(url, authority):
    def attempt():
        with suppress(httpx.TransportError):
            return httpx.get(url, verify=ssl.create_default_context(cafile=authority), trust_env=False)

    return wait_for(attempt, 90, url)


def take_a_study(host, folder):
    env = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder)) | {"FLORP_URL": f"https://{host}"}
    with Deployment(folder, postgres=False, env=env) as florp:
        florp.port, florp.url = files_and_commands.PORT, f"http://127.0.0.1:{files_and_commands.PORT}"
        pebbles_own, root, has_profiles = start_pebble(florp, folder)
        [caddyfile] = [
            f.text
            for f in files_and_commands.server_files(files_and_commands.Choices(host=host))
            if f.path == files_and_commands.CADDYFILE
        ]
        caddyfile = caddyfile.replace(files_and_commands.LETS_ENCRYPT, PEBBLE)
        if not has_profiles and "profile shortlived" in caddyfile:
            print(f"{host}: this Pebble knows no profiles, so that line is left out")
            caddyfile = caddyfile.replace("profile shortlived", "")
        (folder / "Caddyfile").write_text(caddyfile)
        florp.launch(
            "caddy", ["env", f"SSL_CERT_FILE={pebbles_own}", "caddy", "run", "--config", "Caddyfile"]
        )
        florp.serve()
        assert fetched(f"https://{host}/healthz", root).json() == {"status": "ok"}
        assert fetched(f"http://{host}/healthz", root).headers["Location"] == f"https://{host}/healthz"

        florp.env["SSL_CERT_FILE"] = str(root)
        link = florp.run(
            "load", write_study(folder / "study", FILES, blocks=[BLOCK]), "--open"
        ).stdout.strip()
        print(*florp.run("doctor", "--wait", 30).stdout.splitlines()[:3], sep="\n")
        # Chromium trusts the authorities in its user's own store.
        (store := folder / ".pki/nssdb").mkdir(parents=True)
        run("certutil", "-d", f"sql:{store}", "-A", "-t", "C,,", "-n", "pebble", "-i", root)
        with (
            patch.dict(os.environ, HOME=str(folder)),
            patch("tests.browser.chromium.LOOPBACK_ONLY", ["--no-proxy-server"]),
            chromium() as browser,
        ):
            page, widths = browser.new_context(**PHONE).new_page(), []
            certificate = page.goto(link).security_details()
            person = Participant(page, "small")
            robot.take(person, by_keys=False, look=lambda screen: widths.extend(page.evaluate(PICTURES)))
            person.sees("all your answers are saved")
        assert "Pebble" in certificate["issuer"] and len(widths) == 2 and all(widths)
        assert [row["response"] for row in florp.export("small")] == ["No", "No"]
        days = (certificate["validTo"] - certificate["validFrom"]) / 86400
        print(f"{link}: 2 pictures seen and answered. {certificate['issuer']} certified {days:.1f} days")


def main():
    if "--inside" not in sys.argv:
        os.execvp(
            "unshare", ["unshare", "--net", sys.executable, "-m", __spec__.name, "--inside", *sys.argv[1:]]
        )
    run("ip", "link", "set", "lo", "up")
    assert socket.if_nameindex()[0][1] == "lo" and not run("ip", "route")
    print("Caddy", run("caddy", "version").split()[0])
    with tempfile.TemporaryDirectory() as scratch:
        check_units(Path(scratch))
        check_cloud_init(Path(scratch))
        for host in sys.argv[2:] or ("localhost", "127.0.0.1"):
            take_a_study(host, Path(scratch, host))


if __name__ == "__main__":
    main()
