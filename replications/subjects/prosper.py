"""RoBERTa and GPT-2 on the Annotated items of ProSPer (Masis and Anderson 2021, Table 9)."""

import os
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd

from replications.subject import Figure, command, read

ROBERTA, GPT2 = "FacebookAI/roberta-base", "openai-community/gpt2"
# Its name here and in the authors' scores, and the percentages right on come and go and on the others.
MODELS = {ROBERTA: ("RoBERTa", "roberta", 74.1, 80.9), GPT2: ("GPT-2", "gpt2_base", 54.4, 49.5)}
VERBS = ["go", "come", "drive", "walk", "arrive"]
FORMS = [f"form_{verb}" for verb in VERBS]
GAP = 0.01
FIVE_VERBS = f"""\
format: 1
slug: five
title: All five verbs
blocks:
  - name: main
    task: forced_choice
    options: {{text: "{{passage}}", choices: [{", ".join(FORMS)}], answer: target}}
    items: items.csv
    lists: {{design: split, count: 30}}
"""


def replicate(shared: Path) -> Iterator[Figure]:
    study, data = shared / "studies" / "prosper-annotated", shared / "data" / "prosper"
    forms = read(data / "annotated.csv").set_index("item_id")[FORMS]
    authors = read(data / "annotated_model_scores.csv").set_index(["model", "item_id"])
    with (
        TemporaryDirectory() as scratch,
        patch.dict(os.environ, FLORP_HOME=f"{scratch}/home", DATABASE_URL=""),
    ):
        command("load", study)
        for model, (name, key, come_and_go, others) in MODELS.items():
            rows = _answers("prosper-annotated", model)
            perspectival = rows["lemma"].isin(["come", "go"])
            yield Figure(f"{name}: items answered", 598, len(rows))
            yield _accuracy(f"{name}, come and go", come_and_go, rows[perspectival])
            yield _accuracy(f"{name}, the other verbs", others, rows[~perspectival])
            yield from _gaps(name, rows, ["target", "competitor"], forms, authors.loc[key])

        folder = Path(scratch, "five")
        folder.mkdir()
        read(study / "items.csv").join(forms, on="item").to_csv(folder / "items.csv", index=False)
        (folder / "study.yaml").write_text(FIVE_VERBS, encoding="utf-8")
        command("load", folder)
        rows = _answers("five", ROBERTA)
        yield _accuracy("RoBERTa, five verbs", 63.5, rows)
        yield from _gaps("RoBERTa, five verbs", rows, FORMS, forms, authors.loc["roberta"])


def _answers(slug: str, model: str) -> pd.DataFrame:
    command("ask", slug, "--model", model)
    rows = read(StringIO(command("export", slug, "--source", "model")))
    return rows[rows["model"].str.startswith(model)].set_index("item")


def _accuracy(name: str, published: float, rows: pd.DataFrame) -> Figure:
    """Within one item, and the rounding of the published figure."""
    percent = 100 * (rows["correct"] == "1").mean()
    return Figure(f"{name}: % correct", published, percent, 100 / len(rows) + 0.05, 1)


def _gaps(
    name: str, rows: pd.DataFrame, choices: list[str], forms: pd.DataFrame, authors: pd.DataFrame
) -> Iterator[Figure]:
    """For each item, the largest distance of a choice's log-probability from the authors'."""
    theirs = authors.loc[rows.index, VERBS].to_numpy(float)
    theirs = theirs if (authors["scale"] == "log").all() else np.log(theirs)
    gaps = pd.Series(0.0, rows.index)
    for option, column in enumerate(choices, 1):
        verb = (forms.loc[rows.index].to_numpy() == rows[[column]].to_numpy()).argmax(axis=1)
        gaps = np.maximum(gaps, abs(rows[f"score_{option}"].astype(float) - theirs[range(len(rows)), verb]))
    far = gaps[~(gaps <= GAP)]
    listed = ", ".join(f"{item} ({gap:.2f})" for item, gap in far.head(10).items())
    yield Figure(f"{name}: median gap from the authors' scores", None, gaps.median(), digits=5)
    yield Figure(f"{name}: largest gap", None, gaps.max(), digits=5)
    yield Figure(f"{name}: items with a gap over {GAP}", 0, len(far), note=listed)
