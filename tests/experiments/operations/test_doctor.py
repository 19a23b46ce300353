"""The doctor, and the check of the address before a study opens. Every server here is on loopback."""

import ipaddress
import json
import os
import socket
import ssl
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.utils import timezone

from annotation_site.mail import email_settings
from experiments.models.account import AccountEvent
from experiments.models.study import Study
from experiments.operations import public_address
from experiments.operations.monitoring import doctor
from experiments.operations.monitoring.last_backup import last_backup, record_backup
from experiments.operations.studies.drafts import draft_of
from tests.deployment import Deployment, free_port
from tests.experiments.admin.mail_server import mail_server
from tests.experiments.operations.recruiting.recruiters import API_TOKEN, FakeProlific
from tests.studies import FILES, MAIN, write_study

pytestmark = pytest.mark.django_db
NEW_STUDY = {"definition": {"slug": "new", "title": "New", "blocks": [MAIN]}, "files": FILES}


@pytest.fixture(autouse=True)
def home(settings, tmp_path, stored):
    settings.FLORP_HOME = tmp_path
    (tmp_path / "workers").mkdir()
    (tmp_path / "workers/here").touch()


def ours(path):
    return 200, json.dumps({"proof": public_address.proof_of(path.partition("challenge=")[2])})


@pytest.fixture
def site(settings):
    """Starts a web server, and makes it the public address."""
    servers = []

    def site(reply=ours, certificate=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = reply(self.path)
                self.wfile.write(f"HTTP/1.0 {status} X\r\nLocation: /elsewhere\r\n\r\n{body}".encode())

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.FLORP_URL = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        settings.FLORP_URL_IS_SET = True

    yield site
    for server in servers:
        server.shutdown()
        server.server_close()


def found(subject):
    [finding] = [each for each in doctor.examine() if each.subject == subject]
    assert finding.verdict == "ok" or finding.fix
    return f"{finding.verdict}: {finding.words}"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, "<h1>This name is for sale</h1>"), "not as this Florp"),
        ((200, '{"status": "ok"}'), "not as this Florp"),
        ((200, "[" * 50_000), "not as this Florp"),
        ((200, '{"proof": "0"}'), "another Florp"),
        ((301, ""), "redirects"),
        ((502, ""), "error 502"),
    ],
)
def test_only_this_server_passes_for_itself(site, reply, words):
    site(lambda path: reply)
    assert found("Address").startswith("failed") and words in found("Address")


def test_silence_and_an_unknown_name_are_told_apart(settings, monkeypatch):
    monkeypatch.setattr(public_address, "SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.FLORP_URL, settings.FLORP_URL_IS_SET = f"http://127.0.0.1:{silent.getsockname()[1]}", True
        assert "failed: Nothing replies" in found("Address")

        def unknown(*arguments, **options):
            raise socket.gaierror

        monkeypatch.setattr(socket, "getaddrinfo", unknown)
        assert "leads nowhere" in found("Address")


def write_certificate(path, days_old, days_left):
    key, now = ec.generate_private_key(ec.SECP256R1()), timezone.now()
    name = x509.Name.from_rfc4514_string("CN=test")
    dates = now - timedelta(days=days_old), now + timedelta(days=days_left)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates).add_extension(names, False)
    pem, unlocked = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unlocked)
    path.write_bytes(signed.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return path


@pytest.mark.parametrize(
    ("days_old", "days_left", "is_trusted", "words"),
    [
        (4, 2.6, True, "ok"),
        (6, 0.6, True, "warning"),
        (80, 10, True, "warning"),
        (335, 30, True, "ok"),
        (91, -1, True, "expired"),
        (1, 89, False, "self-signed"),
    ],
)
def test_a_certificate_is_judged_by_its_own_lifetime(
    site, tmp_path, monkeypatch, days_old, days_left, is_trusted, words
):
    site(certificate=(path := write_certificate(tmp_path / "own.pem", days_old, days_left)))
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
    assert words in found("Certificate")


def test_every_way_to_open_a_study_checks_the_address(site, florp, researcher, admin_client, tmp_path):
    site(lambda path: (404, ""))
    status, _, err = florp("load", folder := write_study(tmp_path / "small"), "--open")
    assert status == 1 and "florp open small --skip-address-check" in err
    study, api, page = Study.objects.get(), "/api/v1/studies", "/admin/studies/small/state/"
    files = FILES | {"study.yaml": (folder / "study.yaml").read_text()}

    def send(method, path, body=None):
        return method(path, body or {}, content_type="application/json").status_code

    def publish():
        draft = draft_of(study)
        return send(
            admin_client.post, f"/admin/drafts/{draft.pk}/publish", {"revision": draft.revision, "open": True}
        )

    def reload(query=""):
        revision = Study.objects.get(slug="small").revision
        return send(researcher.put, f"{api}/small?open=true&revision={revision}{query}", {"files": files})

    skip = "skip_address_check=true"
    ways = [
        (lambda: florp("open", "small"), lambda: florp("open", "small", "--skip-address-check")),
        (
            lambda: florp("load", folder, "--open"),
            lambda: florp("load", folder, "--open", "--skip-address-check"),
        ),
        (
            lambda: send(researcher.post, f"{api}/small/open"),
            lambda: send(researcher.post, f"{api}/small/open?{skip}"),
        ),
        (reload, lambda: reload(f"&{skip}")),
        (
            lambda: admin_client.post(page, {"state": "open"}),
            lambda: admin_client.post(page, {"state": "open", "skip_address_check": ""}),
        ),
    ]

    def opens(way):
        Study.objects.update(state="paused")
        way()
        return Study.objects.get(slug="small").state == "open"

    checked = [publish, *(way for way, _ in ways)]
    assert not any(map(opens, checked)) and all(opens(skipping) for _, skipping in ways)
    assert reload() == 200 and florp("pause", "small")[0] == 0
    assert [send(researcher.post, f"{api}?open=true{query}", NEW_STUDY) for query in ("", f"&{skip}")] == [
        409,
        201,
    ]
    site()
    assert all(map(opens, checked))


@pytest.mark.slow
def test_a_real_server_reaches_itself_while_it_opens_a_study_and_is_no_other(tmp_path, settings):
    with Deployment(tmp_path / "real", postgres=False) as real:
        real.env["FLORP_URL"] = settings.FLORP_URL = real.url
        settings.FLORP_URL_IS_SET = True
        real.serve()
        with real.researcher() as api:
            assert api.post("studies?open=true", json=NEW_STUDY).status_code == 201
        assert "another Florp" in found("Address")


def test_disk_memory_and_workers(florp, monkeypatch, tmp_path, settings):
    settings.FLORP_JOB_MEMORY_MB = 700
    for megabytes, verdict in [(40, "failed"), (5000, "ok")]:
        amount = SimpleNamespace(free=megabytes * 2**20, available=megabytes * 2**20)
        monkeypatch.setattr(doctor.shutil, "disk_usage", lambda folder, amount=amount: amount)
        monkeypatch.setattr(doctor.psutil, "virtual_memory", lambda amount=amount: amount)
        assert found("Disk").startswith(verdict) and found("Memory").startswith(verdict)
    assert florp("doctor")[0] == 0
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    assert "failed: Jobs wait" in found("Workers")
    settings.REDIS_URL = ""
    os.utime(tmp_path / "workers/here", (0, time.time() - 100))
    status, out, _ = florp("doctor")
    assert status == 1 and "None is running" in out and "florp serve" in out


def test_a_superuser_sees_the_backups_age_and_can_take_it_away(admin_client, tmp_path):
    assert found("Backup").startswith("warning")
    (path := tmp_path / "florp.zip").write_bytes(b"PK")
    record_backup(path, is_checked=True, lost_media=0)
    assert (
        found("Backup").startswith("ok") and "Download the backup" in admin_client.get("/admin/server/").text
    )
    assert admin_client.post("/admin/server/backup/").getvalue() == b"PK"
    assert "Downloaded the backup" in AccountEvent.objects.latest("pk").description
    old = last_backup().model_copy(update={"taken_at": timezone.now() - timedelta(days=2)})
    (tmp_path / "last_backup").write_text(old.model_dump_json())
    assert found("Backup").startswith("failed: The latest was taken 2 days ago")
    path.unlink()
    assert admin_client.post("/admin/server/backup/").status_code == 409


def test_mail_and_prolific_are_really_tried(settings):
    assert found("Mail").startswith("off") and found("Prolific").startswith("off")
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with mail_server() as server:
        settings.EMAIL_URL = server.url
        for name, value in email_settings(server.url).items():
            setattr(settings, name, value)
        assert found("Mail").startswith("ok") and server.inbox.empty()
    assert found("Mail").startswith("failed")
    prolific = FakeProlific()
    settings.FLORP_PROLIFIC_URL, settings.FLORP_PROLIFIC_TOKEN = prolific.url, API_TOKEN
    assert found("Prolific").startswith("ok")
    settings.FLORP_PROLIFIC_TOKEN = "mistyped"
    assert found("Prolific").startswith("failed") and "mistyped" not in str(doctor.examine())
    prolific.stop()
