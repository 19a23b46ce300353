"""BLiMP's human validation (Warstadt et al. 2020), imported as a study, with GPT-2 beside it."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from replications.subject import Figure, analysis_by_command, command, read, rounded

MODEL = "openai-community/gpt2"
STUDY = """\
format: 1
slug: blimp
title: Which sentence is better?
blocks:
  - name: main
    task: forced_choice
    options: {choices: [sentence_good, sentence_bad], answer: sentence_good}
    items: items.csv
    lists: {design: split, count: 67}
"""


def replicate(shared: Path) -> Iterator[Figure]:
    with (
        TemporaryDirectory() as scratch,
        patch.dict(os.environ, FLORP_HOME=f"{scratch}/home", DATABASE_URL=""),
    ):
        folder = Path(scratch)
        write_study(shared / "data" / "prosper", folder)
        command("load", folder)
        command("import", "blimp", folder / "responses.csv", "--where", "in_blimp=1", "--where", "approved=1")
        command("close", "blimp")
        people = analysis_by_command("human_vs_model", "blimp")["summary"]
        yield Figure("Items", 335, people["stimuli"])
        yield rounded("People, singly: % correct", 88.6, 100 * people["human_accuracy"], 1)
        yield rounded("People, by majority: % correct", 96.4, 100 * people["majority_accuracy"], 1)

        command("ask", "blimp", "--model", MODEL)
        tables = analysis_by_command("human_vs_model", "blimp")["tables"]
    own, difference, failures = tables["accuracy"][-1], tables["difference"][0], tables["failures"][0]
    yield Figure("GPT-2: items answered", 335, own["stimuli"])
    yield Figure("GPT-2: % correct", None, 100 * own["accuracy"], digits=1)
    interval = f"The 95% interval is {100 * difference['ci_low']:.1f} to {100 * difference['ci_high']:.1f}."
    yield Figure("GPT-2 less people, in points", None, 100 * difference["estimate"], digits=1, note=interval)
    yield Figure(
        "GPT-2 and people: Spearman's rho by item", None, tables["correlation"][0]["spearman"], digits=2
    )
    for key, who in (
        ("both_fail", "both"),
        ("only_model_fails", "only GPT-2"),
        ("only_people_fail", "only people"),
    ):
        yield Figure(f"Items missed by {who}", None, failures[key])


def write_study(data: Path, folder: Path) -> None:
    """The source gives a choice as a place on the screen, and Florp takes the sentence that was chosen."""
    items = read(data / "blimp_items.csv").rename(columns={"item_id": "item"})
    rows = read(data / "blimp_responses.csv").rename(columns={"item_id": "item"}).merge(items, on="item")
    chosen = rows["sentence_good"].where(rows["choice"] == rows["good_shown_as"], rows["sentence_bad"])
    rows = rows.assign(response=chosen.where(rows["choice"].notna()), response_position=rows["choice"])
    kept = ["participant", "submission", "item", "response", "response_position", "in_blimp", "approved"]
    rows[kept].to_csv(folder / "responses.csv", index=False)
    items[items["in_blimp"] == "1"].to_csv(folder / "items.csv", index=False)
    (folder / "study.yaml").write_text(STUDY, encoding="utf-8")
