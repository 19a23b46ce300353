"""Prompting: a local chat server that misbehaves, and a small real instruction-tuned model."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pandas as pd

from replications.chat_server import HANG_UP, KEY, QUOTA, ChatServer, completion, error
from replications.subject import Figure, command, read

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SAMPLE = 24
TASKS = {"likert": "Likert", "triad": "Triads", "hsp": "HSP"}


def replicate(shared: Path) -> Iterator[Figure]:
    with (
        TemporaryDirectory() as scratch,
        closing(ChatServer()) as chat,
        patch.dict(os.environ, chat.env, FLORP_HOME=f"{scratch}/home", DATABASE_URL=""),
    ):
        slugs = {}
        for task in TASKS:
            command("new", task, folder := Path(scratch, task))
            slugs[task] = command("load", folder).strip().rstrip("/").rpartition("/")[2]
        yield from _against_a_server(chat, slugs["likert"])
        for task, slug in slugs.items():
            command("ask", slug, "--model", MODEL, "--sample", str(SAMPLE))
            yield from _of_a_real_model(TASKS[task], _rows(slug, f"{MODEL} (method=prompt)"))


def _rows(slug: str, model: str) -> pd.DataFrame:
    return read(StringIO(command("export", slug, "--source", "model", "--where", f"model={model}")))


def _against_a_server(chat: ChatServer, slug: str) -> Iterator[Figure]:
    def start() -> "subprocess.Popen[str]":
        line = [sys.executable, "-m", "florp", "ask", slug, "--model", "lab:talker", "--sample", str(SAMPLE)]
        return subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8")

    def kill(body: Any) -> str:
        asking.kill()
        asking.wait()
        return HANG_UP

    chat.usual = completion("5", alternatives={"5": -0.5, "4": -1.0})
    chat.script = [error(429, headers={"Retry-After": 1}), chat.usual, "6", completion("1", "length"), QUOTA]
    said = start().communicate()[1]
    yield Figure(
        "Server: seconds waited on Retry-After: 1",
        None,
        chat.times[1] - chat.times[0],
        digits=1,
        bounds=(1, 30),
    )
    yield Figure("Server: calls after the quota ran out", 0, len(chat.requests) - 5)
    yield Figure("Server: answers kept by then", 3, len(_rows(slug, "lab:talker")))
    chat.script = [chat.usual] * 5 + [kill]
    asking = start()
    said += asking.communicate()[1]
    yield Figure("Server: answers kept after kill -9 in the ninth call", 8, len(_rows(slug, "lab:talker")))
    said += start().communicate()[1]
    rows = _rows(slug, "lab:talker")
    yield Figure("Server: rows after asking again", SAMPLE, len(rows))
    yield Figure("Server: stimuli among them", SAMPLE, rows["stimulus"].nunique())
    yield Figure("Server: calls, with the three that had no reply", SAMPLE + 3, len(chat.requests))
    yield Figure("Server: replies recorded as cut off", 1, rows["model_outcome"].eq("cut_off").sum())
    yield Figure(
        "Server: answers kept without probabilities",
        1,
        (rows["response"].notna() & rows["score"].isna()).sum(),
    )
    said += rows.to_csv() + command("export", slug, "--table", "calls")
    yield Figure("Server: times that the key is in an output", 0, said.count(KEY))


def _of_a_real_model(task: str, rows: pd.DataFrame) -> Iterator[Figure]:
    yield Figure(f"SmolLM2, {task}: replies kept", SAMPLE, rows["model_reply"].notna().sum())
    common = ", ".join(f"{text} ({n})" for text, n in rows["response"].value_counts().head(4).items())
    readable = rows["model_outcome"].eq("answered").sum()
    yield Figure(
        f"SmolLM2, {task}: readable", None, readable, bounds=(1, SAMPLE), note=f"Most often: {common}."
    )
