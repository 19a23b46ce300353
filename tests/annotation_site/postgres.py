"""A PostgreSQL of a test's own, which it may kill."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg2

from tests.deployment import free_port, wait_for

INITDB = shutil.which("initdb") or max(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), default="")


class Postgres:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        # It refuses to run as root.
        self.how = {"user": "nobody" if os.geteuid() == 0 else None, "cwd": self.folder}
        self.how |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if self.how["user"]:
            shutil.chown(self.folder, self.how["user"])
        subprocess.run([INITDB, "-D", "data", "-U", "postgres", "-E", "UTF8", "-N"], check=True, **self.how)
        self.start()
        return self

    def start(self):
        flags = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command = [Path(INITDB).resolve().with_name("postgres"), *flags]

        def is_up():
            # It gives up while any process of the last one still holds the shared memory.
            if self.process.poll() is not None:
                self.process = subprocess.Popen(command, **self.how)
            with suppress(psycopg2.OperationalError):
                psycopg2.connect(self.url).close()
                return True

        self.process = subprocess.Popen(command, **self.how)
        wait_for(is_up, what="PostgreSQL")

    def kill(self):
        """Every process of it at once, with no chance to write anything."""
        self.process.send_signal(signal.SIGSTOP)
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True)
        for pid in [*map(int, listed.stdout.split()), self.process.pid]:
            os.kill(pid, signal.SIGKILL)
        self.process.wait()

    def __exit__(self, *failure):
        if self.process.poll() is None:
            self.kill()
        shutil.rmtree(self.folder)
