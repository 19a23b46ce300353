"""A real Florp for tests and benchmarks: its own home, database, Redis, server and worker."""

import csv
import io
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg2

POSTGRES_URL = os.environ.get("FLORP_TEST_DATABASE_URL", "")
FLORP = str(Path(sys.executable).with_name("florp"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=300, what="the condition"):
    """The condition's first true value. The deadline only ends a hang, so it allows for a slow machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.1)
    return value


class Deployment:
    """Embedded, or with `postgres` (by default where FLORP_TEST_DATABASE_URL is set) as in production.
    It may also be the URL of a PostgreSQL server.

    with Deployment(tmp_path) as florp:
        florp.run("load", folder, "--open")
        florp.serve()
        httpx.get(f"{florp.url}/healthz")
    """

    def __init__(self, folder, *, postgres=bool(POSTGRES_URL), env=None, program=FLORP):
        self.program = str(program)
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
            self._administer(f"CREATE DATABASE {self._database}")
            self.env["DATABASE_URL"] = (
                urlsplit(self._postgres_url)._replace(path=f"/{self._database}").geturl()
            )
            self.env["REDIS_URL"] = f"redis://127.0.0.1:{self._redis_port}/0"
            self.start_redis()
        return self

    def __exit__(self, *failure):
        for name in list(self.processes):
            self.kill(name)
        if self.postgres:
            self._administer(f"DROP DATABASE {self._database} WITH (FORCE)")

    def _administer(self, statement):
        with closing(psycopg2.connect(self._postgres_url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    def run(self, *arguments, check=True):
        """Run a florp command to its end."""
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stderr
        return done

    def launch(self, name, command):
        with self.log.open("ab") as log:
            self.processes[name] = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )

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
                return httpx.get(f"{self.url}/healthz").status_code == 200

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
        return httpx.Client(base_url=f"{self.url}/api/v1/", timeout=60)

    def researcher(self):
        """For the API, as a new administrator."""
        script = (
            "from django.contrib.auth.models import User\n"
            "from experiments.operations.accounts.api_tokens import issue_token\n"
            f"print(issue_token(User.objects.create_superuser('{uuid.uuid4().hex}').username))"
        )
        client = self.client()
        client.headers["Authorization"] = (
            f"Token {self.run('manage', 'shell', '-v0', '-c', script).stdout.strip()}"
        )
        return client

    def export(self, slug, *flags):
        return read_csv(self.run("export", slug, *flags).stdout)


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))
