"""The same rating study in oTree and in Potato, each installed elsewhere and on its default storage."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.launch_day import TRIALS
from tests.deployment import free_port, wait_for

Sitting = Callable[[], Iterator[None]]
"""One person, who yields once they have started, and then gives every answer."""

OTREE_SETTINGS = """
SESSION_CONFIGS = [{"name": "rating", "app_sequence": ["rating"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, SECRET_KEY = "en", "USD", "benchmark"
"""
OTREE_APP = f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "rating", None, {TRIALS}
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    rating = models.IntegerField(choices=range(1, 8), widget=widgets.RadioSelectHorizontal)
class Rate(Page):
    form_model, form_fields = "player", ["rating"]
page_sequence = [Rate]
"""
OTREE_PAGE = "{{ block content }}Sentence {{ player.round_number }}.{{ formfields }}{{ endblock }}"
POTATO_SETTINGS = {
    "annotation_task_name": "rating",
    "task_dir": ".",
    "output_annotation_dir": "answers",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "require_password": False,
    "host": "127.0.0.1",
    "annotation_schemes": [
        {"annotation_type": "likert", "name": "rating", "description": "How natural?", "size": 7}
        | {"min_label": "awful", "max_label": "perfect"}
    ],
}


@contextmanager
def _served(command: list[str], folder: Path, files: dict[str, str], url: str) -> Iterator[int]:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    env = {"PATH": f"{Path(command[0]).parent}:{os.defpath}", "HOME": str(folder), "OTREE_PRODUCTION": "1"}
    with (log := folder / "log").open("wb") as out:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out, process_group=0)

    def is_up() -> bool:
        assert server.poll() is None, log.read_text(encoding="utf-8")
        with suppress(httpx.TransportError):
            return httpx.get(url).status_code < 500
        return False

    try:
        wait_for(is_up, what=command[0])
        yield server.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def otree(program: str, folder: Path) -> Iterator[tuple[int, Sitting]]:
    """An answer is a form's post and the next trial's page."""
    url = f"http://{(address := f'127.0.0.1:{free_port()}')}"
    files = {"settings.py": OTREE_SETTINGS, "rating/__init__.py": OTREE_APP, "rating/Rate.html": OTREE_PAGE}

    def sitting() -> Iterator[None]:
        with httpx.Client(base_url=url, follow_redirects=True, timeout=60) as client:
            wanted = {"session_config_name": "rating", "num_participants": 1}
            page = client.get(client.post("/api/sessions", json=wanted).json()["session_wide_url"])
            yield
            for _ in range(TRIALS):
                page = client.post(page.url, data={"rating": 4}).raise_for_status()
            assert "OutOfRange" in page.url.path, "oTree did not take every answer."

    with _served([program, "prodserver1of2", address], folder, files | {"_static/none": ""}, url) as pid:
        yield pid, sitting


@contextmanager
def potato(program: str, folder: Path) -> Iterator[tuple[int, Sitting]]:
    """An answer is a save and the next trial's page."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    items = (json.dumps({"id": f"s{item}", "text": f"Sentence {item}."}) for item in range(TRIALS))
    files = {"config.yaml": json.dumps(POTATO_SETTINGS), "items.jsonl": "\n".join(items)}

    def sitting() -> Iterator[None]:
        with httpx.Client(base_url=url, follow_redirects=True, timeout=60) as client:
            client.post("/auth", data={"email": (name := os.urandom(6).hex())}).raise_for_status()
            yield
            for item in range(TRIALS):
                answer = {"instance_id": f"s{item}", "annotations": {"rating:4": "4"}}
                client.post("/updateinstance", json=answer).raise_for_status()
                client.post("/annotate", json={"action": "next_instance"}).raise_for_status()
        state = json.loads((folder / "answers" / name / "user_state.json").read_text(encoding="utf-8"))
        assert len(state["instance_id_to_label_to_value"]) == TRIALS, "Potato did not keep every answer."

    with _served([program, "start", "config.yaml", "-p", str(port)], folder, files, url) as pid:
        yield pid, sitting
