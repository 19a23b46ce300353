"""Firefox and WebKit as Debian ships them, driven by WebDriver. Playwright needs its own builds."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil

from tests.deployment import NO_CERTIFICATES, free_port, wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
WEBKIT = shutil.which("xvfb-run") and shutil.which("WebKitWebDriver")
# Firefox reaches only this machine, and plays into nothing where there is no sound card.
PREFERENCES = {
    "network.proxy.type": 0,
    "network.dns.forceResolve": "127.0.0.1",
    "media.cubeb.force_null_context": True,
}
ROUTES = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}


class Browser:
    def __init__(self, send):
        self._send = send

    def goto(self, url):
        self._send("Navigate", {"url": url})

    def evaluate(self, expression):
        return self._send("ExecuteScript", {"script": f"return {expression}", "args": []})

    def waits_for(self, expression):
        return wait_for(lambda: self.evaluate(expression), 120, expression)

    def presses(self, key):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self._send("PerformActions", {"actions": [{"type": "key", "id": "keys", "actions": actions}]})

    def clicks(self, selector, across=0.5):
        box = self.waits_for(f"document.querySelector('{selector}')?.getBoundingClientRect().toJSON()")
        place = {"x": round(box["x"] + across * box["width"]), "y": round(box["y"] + box["height"] / 2)}
        actions = [{"type": "pointerMove", "duration": 0} | place]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._send("PerformActions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})


@contextmanager
def _running(command, folder, port, **env):
    """Yields a connection to the program's port, and afterwards ends it with all that it started."""
    env = os.environ | {"HOME": str(folder)} | env
    with (folder / "browser.log").open("wb") as log:
        process = psutil.Popen(command, env=env, stdout=log, stderr=subprocess.STDOUT)

    def connect():
        assert process.poll() is None, (folder / "browser.log").read_text()
        with suppress(ConnectionError):
            return socket.create_connection(("127.0.0.1", port), 120)

    try:
        with wait_for(connect, what=command[0]) as connection:
            yield connection
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [*process.children(recursive=True), process]
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.terminate()
            for each in psutil.wait_procs(family, 5)[1]:
                each.kill()


@contextmanager
def firefox(folder):
    """Firefox takes WebDriver's commands on its own socket, each as its length, a colon and JSON."""
    port = free_port()
    preferences = PREFERENCES | {"marionette.port": port}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    with _running(
        [FIREFOX, "--headless", "--marionette", "--profile", str(folder)], folder, port
    ) as connection:
        stream = connection.makefile("rb")

        def receive():
            return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

        def send(name, body):
            message = json.dumps([0, 1, f"WebDriver:{name}", body]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            *_, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()
        send("NewSession", {})
        yield Browser(send)


@contextmanager
def webkit(folder):
    port = free_port()
    command = ["xvfb-run", "-a", "-s", "-screen 0 1200x900x24", WEBKIT, f"--port={port}"]
    with (
        _running(command, folder, port, WEBKIT_DISABLE_COMPOSITING_MODE="1"),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, verify=NO_CERTIFICATES) as client,
    ):

        def post(path, body):
            reply = client.post(path, json=body)
            assert reply.is_success, reply.text
            return reply.json()["value"]

        session = post("/session", {"capabilities": {}})["sessionId"]
        yield Browser(lambda name, body: post(f"/session/{session}/{ROUTES[name]}", body))
