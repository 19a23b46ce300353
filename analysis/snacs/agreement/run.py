"""The result of snacs_agreement, after section 5 of Schneider et al. (2018)."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.costs import steady
from analysis.formats.writers import frame_to_csv
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.results import Result
from analysis.snacs.agreement.confusion import confused_pairs, confusion_cells, confusion_matrix
from analysis.snacs.agreement.declaration import SnacsAgreementSettings
from analysis.snacs.agreement.labels import ASPECTS, annotator_agreement, pair_agreement
from analysis.snacs.agreement.targets import target_agreement
from analysis.snacs.agreement.tree_alpha import tree_alpha
from analysis.snacs.annotations import SIDES, TARGET, read_annotations
from analysis.snacs.charts import confusion_figure
from analysis.snacs.inventory import PREFIX, Inventory
from analysis.snacs.spelling import NO_TARGET, choose_inventory, respell, unknown_warning

FEW_TARGETS = 20
NOUNS = {"role": "the scene role", "function": "the function", "full": "both"}


def run(table: pd.DataFrame, settings: SnacsAgreementSettings, context: Context) -> Result:
    annotations = read_annotations(table)
    inventory = choose_inventory(settings, context, annotations.labels[list(SIDES)].to_numpy().flat)
    labels, unknown, warnings = respell(annotations.labels, inventory)
    warnings = annotations.warnings + unknown_warning(unknown, inventory, "do not count") + warnings
    labels, read = labels.reset_index(drop=True), annotations.read
    aspects = ASPECTS if labels.empty or (labels["function"] != "").any() else ASPECTS[:1]
    if len(aspects) == 1:
        warnings.append(
            Message("No function is given, so agreement on functions is undefined.", code="no_functions")
        )
    labels["valid"] = np.all(
        [labels[side].str.startswith(PREFIX) for side in SIDES if side in aspects], axis=0
    )
    # With only one other annotator, the agreed labels count as an annotator's, to have a pair to compare.
    apart = annotations.final if read["annotator"].nunique() > 2 else None
    if apart:
        warnings.append(
            Message(
                "'{apart}' is no annotator: the table annotators compares the others with it.",
                code="not_an_annotator",
                apart=apart,
            )
        )
    final = labels[(labels["annotator"] == apart) & labels["valid"]]
    labels, read = labels[labels["annotator"] != apart], read[read["annotator"] != apart]
    compared = _comparable(labels, inventory, warnings)

    depths, pairs = pair_agreement(compared, aspects, inventory)
    matrices = {side: confusion_matrix(compared, side, inventory) for side in SIDES if side in aspects}
    is_marked = (labels["role"] != "") | (labels["function"] != "") | labels["flagged"]
    marked = labels[is_marked & ~labels["role"].isin(NO_TARGET)]
    tables = {
        "depths": depths,
        "alpha": tree_alpha(
            compared,
            aspects,
            inventory,
            settings.resamples,
            settings.seed,
            steady(context.progress, context.expect),
        ),
        "pairs": pairs,
        "annotators": annotator_agreement(compared, final, aspects, inventory),
        "targets": target_agreement(marked, read),
        "confused_pairs": confused_pairs(compared, matrices, inventory),
        "confusion": confusion_cells(matrices),
        "unknown_labels": unknown,
    }
    summary = {
        "targets": compared["unit"].nunique(),
        "annotators": compared["annotator"].nunique(),
    } | _figures(tables)
    return Result(
        summary,
        tables,
        warnings + _cautions(summary, tables),
        {
            f"{side}_confusion": confusion_figure(each, side, inventory)
            for side, each in matrices.items()
            if len(each)
        },
        _paragraph(summary, tables, inventory),
        {
            f"{side}_confusion.csv": frame_to_csv(each.reset_index()).decode()
            for side, each in matrices.items()
        },
        settings={"inventory": inventory.name or None},
    )


def _comparable(labels: pd.DataFrame, inventory: Inventory, warnings: list[str]) -> pd.DataFrame:
    """The judgments of targets that two annotators gave supersenses, and nobody a special label."""
    target = labels.groupby(TARGET).ngroup()
    labelled = ((labels["role"] != "") | (labels["function"] != "")).groupby(target).transform("sum")
    special = labels["role"].isin([*inventory.specials, *NO_TARGET]).groupby(target).transform("any")
    valid = labels["valid"].groupby(target).transform("sum")
    reasons = {
        "that only one annotator labelled": labelled == 1,
        "that someone gave a special label": (labelled > 1) & special,
        "with an unknown or missing label": (labelled > 1) & ~special & (valid < 2),
    }
    if left_out := [
        f"{counted(n, 'target')} {why}" for why, rows in reasons.items() if (n := target[rows].nunique())
    ]:
        warnings.append(
            Message(
                "Agreement on labels leaves out {parts}.", code="targets_left_out", parts="; ".join(left_out)
            )
        )
    compared = labels[labels["valid"] & ~special & (valid > 1)]
    return compared.assign(unit=compared.groupby(TARGET).ngroup()).reset_index(drop=True)


def _figures(tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    exact = tables["depths"].drop_duplicates("label", keep="last").set_index("label")
    annotators = tables["annotators"].assign(agreed=lambda rows: rows["plurality"] * rows["targets"])
    sums = annotators.groupby("label")[["agreed", "targets"]].sum()
    measures = {
        "": exact["agreement"],
        "_kappa": exact["kappa"],
        "_alpha": tables["alpha"].set_index("label")["alpha"],
        "_plurality": sums["agreed"] / sums["targets"],
    }
    figures = {
        aspect + name: each.get(aspect, np.nan) for name, each in measures.items() for aspect in ASPECTS
    }
    marks = tables["targets"][["targets_1", "targets_2"]].to_numpy().sum()
    return figures | {"target_f": 2 * tables["targets"]["both"].sum() / marks if marks else np.nan}


def _cautions(summary: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    cautions: list[str] = []
    if not summary["targets"]:
        cautions.append(
            Message(
                "Agreement on labels is undefined, because no target has supersenses from two annotators.",
                code="undefined_agreement",
            )
        )
    else:
        if (
            tables["depths"][["kappa", "mean_kappa"]].isna().any(axis=None)
            or tables["pairs"]["kappa"].isna().any()
        ):
            cautions.append(
                Message(
                    "Kappa and alpha are undefined where only one label was used or one target shared.",
                    code="undefined_kappa",
                )
            )
        if summary["targets"] < FEW_TARGETS:
            cautions.append(
                Message(
                    "With only {targets}, all estimates are rough.",
                    code="few_targets",
                    targets=counted(summary["targets"], "target"),
                )
            )
    if np.isnan(summary["target_f"]):
        cautions.append(
            Message(
                "Agreement on targets is undefined, because no two annotators share a sentence with one.",
                code="undefined_agreement",
            )
        )
    return cautions


def _paragraph(summary: dict[str, Any], tables: dict[str, pd.DataFrame], inventory: Inventory) -> str:
    if not summary["targets"]:
        return "Agreement on labels was undefined, because no target had supersenses from two annotators."
    clauses = []
    for aspect, alpha, low, high, *_ in tables["alpha"].to_numpy():
        interval = "" if np.isnan(low) else f", 95% CI {coefficient(low)} to {coefficient(high)}"
        kappa = summary[f"{aspect}_kappa"]
        corrected = f" (κ = {coefficient(kappa)}; α = {coefficient(alpha)}{interval})"
        clauses.append(
            f"{summary[aspect]:.1%} on {NOUNS[aspect]}{'' if np.isnan(kappa + alpha) else corrected}"
        )
    text = (
        f"On the {counted(summary['targets'], 'target')} to which at least two of "
        f"{counted(summary['annotators'], 'annotator')} gave labels of {inventory.title}, pairs of them "
        f"agreed {', '.join(clauses)}. Cohen's κ is pooled over pairs, and Krippendorff's α counts the "
        "steps between two labels in the hierarchy."
    )
    if np.isnan(summary["target_f"]):
        return text
    return f"{text} Agreement on which words are targets was F = {coefficient(summary['target_f'])}."
