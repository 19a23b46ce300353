"""Python processes that are forked from one which has already imported Florp's libraries.

Importing them is most of what a command, a web process or a worker costs in a test. Each fork is still a
process of its own, with its own environment, Django settings, files, signals and exit status.
"""

import fcntl
import gc
import json
import multiprocessing.util
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from types import SimpleNamespace

# None of these reads Django's settings, or a variable that a test sets, when it is imported.
PRELOADED = """
    celery.app.base celery.app.amqp celery.apps.worker celery.worker.consumer celery.concurrency.solo
    kombu.transport.filesystem kombu.transport.redis granian httpx jwt psutil psycopg2.extras environ
    django.contrib.admin django.contrib.postgres.fields django.core.management.commands.migrate
    django.core.wsgi django.db.migrations.executor django.template.defaulttags django.views.generic
    rest_framework.serializers whitenoise.middleware yaml rich.console rich.table
    pyarrow.parquet scipy.optimize scipy.stats matplotlib.backends.backend_agg matplotlib.backends.backend_pdf
    matplotlib.backends.backend_svg
    florp.cli.main analysis.plotting analysis.runner analysis.agreement.run analysis.describe.run
    analysis.mixed.run analysis.validation.run experiments.spec.build.design
""".split()  # noqa: SIM905
MOST_FILES, MOST_BYTES = 64, 2**17
_requests: socket.socket | None = None


def start():
    """The warm process, which ends when nobody is left to ask it for a fork. Only Linux forks safely."""
    global _requests
    if sys.platform == "linux" and not _requests:
        _requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            script = f"import runpy; runpy.run_path({__file__!r})['serve']({theirs.fileno()})"
            files = [theirs.fileno()]
            subprocess.Popen([sys.executable, "-P", "-c", script], pass_fds=files, stdin=subprocess.DEVNULL)
    return _requests


class Fork:
    """`python SCRIPT …` or `python -c CODE …`, with as much of Popen's interface as the tests use.

    `files` maps each file descriptor that the process gets to one of ours.
    """

    def __init__(self, arguments, env, cwd, files):
        self.returncode, self._lock = None, threading.Lock()
        self._news, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            request = json.dumps([list(map(os.fsdecode, arguments)), dict(env), str(cwd), list(files)])
            socket.send_fds(
                start(), [request.encode()], [theirs.fileno(), _requests.fileno(), *files.values()]
            )
        self.pid = int(self._news.recv(16))

    def _has_ended(self, seconds):
        if self.returncode is None and select.select([self._news], [], [], seconds)[0]:
            with self._lock:
                # The end of the stream stays readable, for any other thread that waits.
                if self.returncode is None:
                    self.returncode = int(self._news.recv(16))
        return self.returncode is not None

    def poll(self):
        self._has_ended(0)
        return self.returncode

    def wait(self, timeout=None):
        if not self._has_ended(timeout):
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def __del__(self):
        self._news.close()


def import_lemminflect_alone():
    """It would import spaCy, and so torch, only to add hooks that Florp does not use."""

    def find_spec(name, *_):
        if name == "spacy":
            raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, no_spacy := SimpleNamespace(find_spec=find_spec))
    try:
        import_module("lemminflect")
    finally:
        sys.meta_path.remove(no_spacy)


def serve(descriptor):
    """In the warm process."""
    gc.disable()
    import_lemminflect_alone()
    for name in PRELOADED:
        import_module(name)
    for declaration in import_module("analysis.registry").ANALYSES.values():
        resolve_name(declaration)
    gc.freeze()
    gc.enable()
    if request := _fork_for_each_request(socket.socket(fileno=descriptor)):
        _become(*request)
    os._exit(0)


def _fork_for_each_request(requests):
    """Returns in each fork, with its request. Tells the asker the fork's id, and later its exit status."""
    forks = {}
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake.fileno(), warn_on_full_buffer=False)
    while True:
        if requests in select.select([requests, woken], [], [])[0]:
            request, files, *_ = socket.recv_fds(requests, MOST_BYTES, MOST_FILES)
            if not request:
                return None
            news = socket.socket(fileno=files.pop(0))
            if not (pid := os.fork()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                signal.signal(signal.SIGINT, signal.default_int_handler)
                for each in (requests, woken, wake, news, *forks.values()):
                    each.close()
                return *json.loads(request), files
            for each in files:
                os.close(each)
            forks[pid] = news
            with suppress(OSError):
                news.send(b"%d" % pid)
        else:
            woken.recv(4096)
        for pid in list(forks):
            if (ended := os.waitpid(pid, os.WNOHANG))[0]:
                with forks.pop(pid) as news, suppress(OSError):
                    news.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))


def _become(arguments, env, cwd, numbers, files):
    """Do as a new interpreter would with these arguments."""
    global _requests
    out_of_the_way = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, max(numbers) + 1) for each in files]
    for each in files:
        os.close(each)
    _requests = socket.socket(fileno=out_of_the_way.pop(0))
    for each, number in zip(out_of_the_way, numbers, strict=True):
        os.dup2(each, number)
        os.close(each)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    if added := [each for each in env.get("PYTHONPATH", "").split(os.pathsep) if each not in ("", *sys.path)]:
        sys.path[:0] = added
        sys.modules.pop("sitecustomize", None)
        with suppress(ModuleNotFoundError):
            import_module("sitecustomize")
    _fork_instead_of_spawning()
    if arguments[0] == "-c":
        sys.argv = ["-c", *arguments[2:]]
        exec(arguments[1], {"__name__": "__main__"})
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")
    sys.exit()


def _fork_instead_of_spawning():
    """A server's web processes and workers are warm too. They are not its children, so waiting differs."""
    forks, wait_for_child = {}, os.waitpid

    def spawn(python, command, files):
        arguments = command[command.index("-c") :]
        fork = Fork(arguments, os.environ, os.getcwd(), {each: each for each in (1, 2, *files)})  # noqa: PTH109
        forks[fork.pid] = fork
        return fork.pid

    def waitpid(pid, options):
        if pid not in forks:
            return wait_for_child(pid, options)
        code = forks[pid].poll() if options & os.WNOHANG else forks[pid].wait()
        return (0, 0) if code is None else (pid, -code if code < 0 else code << 8)

    multiprocessing.util.spawnv_passfds, os.waitpid = spawn, waitpid
