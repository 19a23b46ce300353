import pandas as pd

from analysis.agreement.coefficients import estimate, tally
from analysis.agreement.pairwise import pooled
from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.results import Result
from analysis.roles.agreement import UNDEFINED, compared_rows, ratings_of, shown
from analysis.roles.charts import dots
from analysis.roles.labels import read_labels
from analysis.roles.properties import TRUE, in_order
from analysis.roles.settings import RoleAgreementSettings


def _on_properties(rows: pd.DataFrame) -> dict[str, float]:
    ratings, truth = ratings_of(rows, rows["rating"]), ratings_of(rows, (rows["value"] == TRUE).astype(int))
    return {
        "cells": rows["unit"].nunique(),
        "spearman": pooled(ratings, "spearman"),
        "alpha": estimate(tally(ratings), "alpha", "ordinal"),
        "agreement": pooled(truth, "percent"),
        "kappa": pooled(truth, "cohen"),
        "applicable_kappa": pooled(ratings_of(rows, rows["applicable"].astype(int)), "cohen"),
    }


def run(table: pd.DataFrame, settings: RoleAgreementSettings, context: Context) -> Result:
    labels = read_labels(table)
    if labels.properties.empty:
        raise FlorpError("There are no ratings of proto-role properties here.", code="no_property_ratings")
    rows = compared_rows(labels.properties, settings, warnings := labels.warnings)
    names, groups = in_order(list(rows["question"].unique())), rows.groupby("question")
    overall = _on_properties(rows)
    each = [{"property": name} | _on_properties(groups.get_group(name)) for name in names]
    properties = pd.DataFrame(each, columns=["property", *overall])
    summary = {
        "raters": rows["who"].nunique(),
        **overall,
        "mean_kappa": properties["kappa"].astype(float).mean(),
    }
    if not names:
        text = "Agreement is undefined, because no property of any argument has enough ratings."
        return Result(
            summary,
            {"properties": properties},
            [*warnings, Message(text, code="undefined_agreement")],
            paragraph=text,
        )
    if properties.isna().any(axis=None):
        warnings.append(
            Message(
                "{undefined} The mean kappa leaves such properties out.",
                code="undefined_kappa",
                undefined=UNDEFINED,
            )
        )
    measures = {
        "spearman": "ρ of the ratings",
        "kappa": "κ of true or false",
        "applicable_kappa": "κ of applying",
    }
    series = {
        label: properties.set_index("property")[name].to_frame("value") for name, label in measures.items()
    }
    paragraph = (
        f"On the {counted(summary['cells'], 'combination')} of an argument and a property that were rated "
        f"more than once ({counted(summary['raters'], 'rater')}), Spearman's ρ, pooled over pairs of "
        f"ratings, was {shown(summary['spearman'])}. With ratings of 4 and 5 as true, and all others and "
        f"inapplicable cases as false, Cohen's κ averaged {shown(summary['mean_kappa'])} over "
        f"{counted(int(properties['kappa'].notna().sum()), 'property', 'properties')}."
    )
    figure = dots("Agreement between raters on each property.", series, "Agreement", line=0)
    return Result(summary, {"properties": properties}, warnings, {"properties": figure}, paragraph)
