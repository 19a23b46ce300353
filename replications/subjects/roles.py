"""Agreement in SPR2 (White et al. 2016), and the prompts of Spaulding et al. (2025) with a small model.

It takes about 40 minutes on one core. FLORP_REPLICATE_MODEL names another model, and a folder in
FLORP_REPLICATE_HOME lets an interrupted run resume.
"""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import florp
from replications.subject import Figure, analysis_by_command, command, rounded

MODEL = os.environ.get("FLORP_REPLICATE_MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct")
ITEMS, FRAMES = "ewt_srl_test.jsonl.gz", "propbank_rolesets.jsonl.gz"
BLOCKS = {
    "ewt-roles": {"task": "srl", "options": {"frames": FRAMES}},
    "ewt-properties": {"task": "protoroles", "options": {"rated_only": True}},
}
TWO = "properties=volition+change_of_state"


def replicate(shared: Path) -> Iterator[Figure]:
    data = shared / "data" / "protoroles"
    spr2 = pd.read_csv(data / "spr2_judgments.tsv.gz", sep="\t", quoting=3).query("Dataset == 'bulkfiltered'")
    yield from agreement(spr2)
    yield from scorer(spr2)
    with TemporaryDirectory() as scratch:
        # With a folder of one's own, an interrupted run goes on where it stopped.
        home = os.environ.get("FLORP_REPLICATE_HOME", f"{scratch}/home")
        with patch.dict(os.environ, FLORP_HOME=home, DATABASE_URL=""):
            load_studies(data, Path(scratch))
            yield from one_arg()
            yield from sprl_annotate()
            yield from longer_designs()


def agreement(spr2: pd.DataFrame) -> Iterator[Figure]:
    result = florp.analyze("protorole_agreement", spr2, judgments=2, drop_repeats=False)
    summary, kappas = result.summary, result.tables["properties"].set_index("property")["kappa"]
    yield rounded("SPR2: pooled Spearman's rho", 0.622, summary["spearman"], 3, "White et al. print .617.")
    apart = florp.analyze("protorole_agreement", spr2, judgments=2).summary
    yield Figure("The same, without cells that one person rated twice", 0.617, apart["spearman"], None, 3)
    yield rounded("Pooled kappa: awareness", 0.77, kappas["awareness"], 2)
    yield rounded("Pooled kappa: sentient", 0.78, kappas["sentient"], 2)
    note = "Spaulding et al. quote .75, which agreement between the two raters does not give."
    yield rounded("Pooled kappa: mean of the properties", 0.34, summary["mean_kappa"], 2, note)


def scorer(spr2: pd.DataFrame) -> Iterator[Figure]:
    """Each test cell's second rating against its first, with scikit-learn's figure as the published one."""
    keys = ["Sentence.ID", "Pred.Token", "Arg.Tokens.Begin", "Arg.Tokens.End", "Property"]
    rows = spr2.query("Split == 'test'").dropna(subset="Response")
    gold, said = (rows[rows.groupby(keys).cumcount() == place] for place in (0, 1))
    both = gold.merge(said, on=keys, suffixes=("", "_said"))
    for mode in ("false", "skip"):
        kept = both[both["Applicable"] == "yes"] if mode == "skip" else both
        truth, is_na = kept["Response"] >= 4, kept["Applicable_said"] == "no"
        guess = np.where(is_na, ~truth & (mode == "skip"), kept["Response_said"] >= 4)
        each = [
            f1_score(truth[kept["Property"] == name], guess[kept["Property"] == name])
            for name in set(kept["Property"])
        ]
        ours = florp.analyze(
            "role_scores", said.assign(**{"Annotator.ID": 2}), gold=gold, inapplicable=mode
        ).summary
        for average, theirs in (("micro", f1_score(truth, guess)), ("macro", np.mean(each))):
            name = f"One rater against another, n/a {mode}: {average} F1"
            yield Figure(name, theirs, ours[f"{average}_f1"], 1e-9, 3)


def load_studies(data: Path, scratch: Path) -> None:
    for slug, block in BLOCKS.items():
        (folder := scratch / slug).mkdir()
        for name in (ITEMS, FRAMES):
            shutil.copyfile(data / name, folder / name)
        study = {"format": 1, "slug": slug, "title": slug, "participants_per_list": 1}
        study["blocks"] = [{"name": "main", "items": ITEMS} | block]
        (folder / "study.yaml").write_text(json.dumps(study), encoding="utf-8")
        command("load", folder)


def scores(analysis: str, slug: str, *conditions: str) -> dict[str, list[dict]]:
    where = [part for each in conditions for part in ("--where", f"prompt_{each}")]
    tables = analysis_by_command(analysis, slug, *where)["tables"]
    return {name: [row for row in rows if MODEL in row["respondent"]] for name, rows in tables.items()}


def one_arg() -> Iterator[Figure]:
    command(
        "ask",
        "ewt-roles",
        "--model",
        MODEL,
        "--condition",
        "properties=none,all rated_only=true examples=true",
    )
    plain, told = scores("role_scores", "ewt-roles", "design=one_arg")["roles"]
    yield Figure("One-arg: core test arguments with SPR2 ratings", 537, told["arguments"], note=MODEL)
    yield Figure("One-arg: majority baseline, %", None, 100 * plain["majority_baseline"], digits=1)
    for name, row in (("without properties", plain), ("with gold properties", told)):
        yield Figure(f"One-arg {name}: % correct", None, 100 * row["accuracy"], digits=1)
        yield Figure(f"One-arg {name}: malformed replies", None, row["malformed"])
    (effect,) = scores("property_effect", "ewt-roles", "design=one_arg")["overall"]
    note = f"95% CI {100 * effect['low']:.1f} to {100 * effect['high']:.1f}; McNemar's p = {effect['p']:.2g}."
    yield Figure(
        "One-arg: change with properties, in points", None, 100 * effect["change"], digits=1, note=note
    )


def sprl_annotate() -> Iterator[Figure]:
    command("ask", "ewt-properties", "--model", MODEL, "--condition", "examples=true", "--sample", "25")
    for row in scores("role_scores", "ewt-properties")["properties"]:
        for average in ("micro", "macro"):
            name = f"SPRL-annotate, n/a {row['inapplicable']}: {average} F1"
            note = f"The majority baseline has {row[f'majority_{average}_f1']:.3f} on these {row['n']} cases."
            yield Figure(name, None, row[f"{average}_f1"], digits=2, note=note)


def longer_designs() -> Iterator[Figure]:
    conditions = [
        f"--condition=design=all_args,pipeline {TWO}",
        f"--condition=design=pipeline oracle=true {TWO}",
    ]
    command("ask", "ewt-roles", "--model", MODEL, *conditions, "--sample", "4")
    rows = scores("role_scores", "ewt-roles", "design=all_args", "design=pipeline")["roles"]
    for name, row in zip(("All-args", "Pipeline", "Pipeline with an oracle"), rows, strict=True):
        note = f"{row['malformed']} of the {row['arguments']} core arguments had a malformed reply."
        yield Figure(
            f"{name}, 4 predicates: % of roles correct", None, 100 * row["accuracy"], digits=1, note=note
        )
