"""Participants for Locust, who speak the page's protocol. benchmarks/launch_day.py runs them."""

import json
import os
import random
import re
import secrets
import time
from pathlib import Path
from typing import Any

import gevent
from locust import FastHttpUser, events, task
from locust.exception import StopUser

PAUSE = float(os.environ["PAUSE_SECONDS"])
SCRIPT = re.compile(r'"(/static/[^"]+\.js)"')
ledger: dict[str, dict[int, int]] = {}
finished: list[float] = []


class Participant(FastHttpUser):
    network_timeout = connection_timeout = 120

    def post(self, path: str, body: dict[str, Any], name: str) -> dict[str, Any]:
        return self.client.post(f"/api/v1/{path}", json=body, name=name).json()

    @task
    def take_the_study(self) -> None:
        try:
            for script in SCRIPT.findall(self.client.get("/s/launch/", name="page").text):
                self.client.get(script, name="script")
            start = {"params": {"PROLIFIC_PID": secrets.token_hex(12)}, "key": secrets.token_hex(16)}
            state = self.post("studies/launch/participations", start, "start")
            path, saved = f"participations/{state['token']}", ledger.setdefault(state["token"], {})
            for step in state["steps"]:
                gevent.sleep(random.uniform(0.5, 1.5) * PAUSE)
                answer = {"position": step["position"], "response": random.randint(1, 7), "rt_ms": 2000}
                if self.post(f"{path}/answers", {"answers": [answer]}, "answer")["saved"]:
                    saved[answer["position"]] = answer["response"]
            self.post(f"{path}/finish", {}, "finish")
        except KeyError:
            # A refusal is already counted as an error, and Locust would otherwise send this person again.
            pass
        finally:
            finished.append(time.time())
            if len(finished) == self.environment.parsed_options.num_users:
                gevent.spawn(self.environment.runner.quit)
        raise StopUser


@events.quitting.add_listener
def write_results(environment: Any, **_: Any) -> None:
    figures = {
        name: {
            "count": entry.num_requests,
            "errors": entry.num_failures,
            "median": entry.get_response_time_percentile(0.5),
            "p95": entry.get_response_time_percentile(0.95),
            "seconds": entry.last_request_timestamp - entry.start_time,
        }
        for (name, _), entry in environment.stats.entries.items()
    }
    Path(os.environ["RESULTS"]).write_text(
        json.dumps({"ledger": ledger, "figures": figures}), encoding="utf-8"
    )
