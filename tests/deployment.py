"""A real Florp for tests and benchmarks: its own home, database, Redis, server and worker."""

import atexit
import csv
import io
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg2

from tests import warm_python

POSTGRES_URL = os.environ.get("FLORP_TEST_DATABASE_URL", "")
FLORP = str(Path(sys.executable).with_name("florp"))
# The servers speak plain HTTP, and each client would otherwise read the system's certificates.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=300, what="the condition"):
    """The condition's first true value. The deadline only ends a hang, so it allows for a slow machine."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Gave up waiting for {what}."
        # Asking often would take the processor from the work that is waited for.
        time.sleep(min(max(0.02, waited / 20), 1))
    return value


class Deployment:
    """Embedded, or with `postgres` (by default where FLORP_TEST_DATABASE_URL is set) as in production.
    It may also be the URL of a PostgreSQL server.

    Under pytest it starts warm: its database is a copy of a migrated one, and its processes are forks (see
    warm_python.py). With `cold`, and in benchmarks, it starts from nothing, as a user's does.

    with Deployment(tmp_path) as florp:
        florp.run("load", folder, "--open")
        florp.serve()
        httpx.get(f"{florp.url}/healthz")
    """

    def __init__(self, folder, *, postgres=bool(POSTGRES_URL), env=None, program=FLORP, cold=False):
        self.program = str(program)
        self.warm = not cold and "PYTEST_VERSION" in os.environ and self.program == FLORP
        self.folder, self.postgres, self.port = Path(folder), postgres, free_port()
        self._postgres_url = postgres if isinstance(postgres, str) else POSTGRES_URL
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "processes.log"
        ours = ("DATABASE_URL", "REDIS_URL", "FLORP_URL", "EMAIL_URL", "DJANGO_SETTINGS_MODULE")
        self.env = {name: value for name, value in os.environ.items() if name not in ours}
        self.env |= {"FLORP_HOME": str(self.folder / "home"), **(env or {})}
        self.processes = {}
        self._database, self._redis_port = f"florp_test_{uuid.uuid4().hex}", free_port()

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.postgres:
            is_copy = self.warm and self._postgres_url == POSTGRES_URL
            template = _migrated_postgres() if is_copy else "template1"
            _administer(self._postgres_url, f"CREATE DATABASE {self._database} TEMPLATE {template}")
            self.env["DATABASE_URL"] = (
                urlsplit(self._postgres_url)._replace(path=f"/{self._database}").geturl()
            )
            self.env["REDIS_URL"] = f"redis://127.0.0.1:{self._redis_port}/0"
            self.start_redis()
        elif self.warm and not (home := Path(self.env["FLORP_HOME"])).exists():
            home.mkdir(mode=0o700)
            shutil.copy(_migrated_sqlite(), home)
        return self

    def __exit__(self, *failure):
        for name in list(self.processes):
            self.kill(name)
        if self.postgres:
            _administer(self._postgres_url, f"DROP DATABASE {self._database} WITH (FORCE)")

    def _start(self, command, stdout, stderr):
        if self.warm and command[0] in (FLORP, sys.executable) and warm_python.start():
            arguments = command[1:] if command[0] == sys.executable else command
            return warm_python.Fork(
                arguments, self.env, self.folder, {1: stdout.fileno(), 2: stderr.fileno()}
            )
        return subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=stdout, stderr=stderr)

    def run(self, *arguments, check=True):
        """Run a florp command to its end."""
        command = [self.program, *map(str, arguments)]
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8") as out,
            tempfile.TemporaryFile("w+", encoding="utf-8") as err,
        ):
            status = self._start(command, out, err).wait()
            out.seek(0)
            err.seek(0)
            done = subprocess.CompletedProcess(command, status, out.read(), err.read())
        assert not check or done.returncode == 0, done.stderr
        return done

    def launch(self, name, command):
        with self.log.open("ab") as log:
            self.processes[name] = self._start(command, log, log)

    def start_redis(self):
        self.launch(
            "redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(self._redis_port), "--save", ""]
        )

    def serve(self, processes=1):
        """Start the server, and in production a worker too unless one is running."""
        self.launch(
            "server", [self.program, "serve", "--port", str(self.port), "--processes", str(processes)]
        )
        if self.postgres and "worker" not in self.processes:
            self.launch("worker", [self.program, "worker", "--processes", "1"])
        self.wait_until_healthy()

    def wait_until_healthy(self):
        def is_healthy():
            assert self.processes["server"].poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return client.get(f"{self.url}/healthz").status_code == 200

        with self.client() as client:
            wait_for(is_healthy, what="the server")

    def kill(self, name, how=signal.SIGKILL):
        """Signal the one process, as `kill` would. Its children have to follow by themselves."""
        process = self.processes.pop(name)
        process.send_signal(how)
        process.wait(30)
        if name == "server":
            wait_for(self._port_is_free, what="the server's port")
        return process.returncode

    def _port_is_free(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0

    def client(self):
        """For the API, as a participant."""
        return httpx.Client(base_url=f"{self.url}/api/v1/", timeout=60, verify=NO_CERTIFICATES)

    def researcher(self):
        """For the API, as a new administrator."""
        name, client = uuid.uuid4().hex, self.client()
        self.run("manage", "createsuperuser", "--no-input", "--username", name, "--email", "")
        client.headers["Authorization"] = f"Token {self.run('token', name).stdout.strip()}"
        return client

    def export(self, slug, *flags):
        return read_csv(self.run("export", slug, *flags).stdout)


def _administer(url, statement):
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)


def _migrate(**env):
    """Returns the home that it used."""
    folder = Path(tempfile.mkdtemp(prefix="florp-migrated-"))
    atexit.register(shutil.rmtree, folder)
    Deployment(folder, env=env).run("manage", "migrate")
    return folder / "home"


@cache
def _migrated_sqlite():
    return _migrate() / "florp.sqlite3"


@cache
def _migrated_postgres():
    _administer(POSTGRES_URL, f"CREATE DATABASE {(name := f'florp_test_{uuid.uuid4().hex}')}")
    atexit.register(_administer, POSTGRES_URL, f"DROP DATABASE {name} WITH (FORCE)")
    _migrate(DATABASE_URL=urlsplit(POSTGRES_URL)._replace(path=f"/{name}").geturl())
    return name


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))
