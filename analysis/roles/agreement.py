"""Agreement on proto-role properties and on semantic roles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.agreement.coefficients import estimate, tally
from analysis.agreement.pairwise import pooled
from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.columns import natural_order
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.results import Result
from analysis.roles.charts import dots, grids
from analysis.roles.labels import OF_ARGUMENT, OF_PREDICATE, UNIT, read_labels
from analysis.roles.predicates import CORE, NONE, ROLE, SENSE
from analysis.roles.properties import TRUE, in_order
from analysis.roles.settings import AgreementSettings

UNDEFINED = Message(
    "A figure is undefined where too little was judged twice, or the judgments never vary.",
    code="undefined_agreement",
)


def _compared(rows: pd.DataFrame, settings: AgreementSettings, warnings: list[str]) -> pd.DataFrame:
    """With a number for each `unit`, and each judgment's `place` in it, the lowest id first."""
    order = {who: place for place, who in enumerate(natural_order(rows["who"].unique()))}
    rows = rows[rows["value"] != ""].sort_values("who", key=lambda who: who.map(order), kind="stable")
    again = rows.duplicated(["who", *UNIT])
    repeats = f"{counted(int(again.sum()), 'judgment')} that the same rater had made before"
    if again.any() and settings.drop_repeats:
        rows = rows[~again]
        warnings.append(
            Message("Left out {repeats}.", code="repeats_left_out", severity="note", repeats=repeats)
        )
    elif again.any():
        warnings.append(
            Message(
                "This counts {repeats}, which may raise agreement. Leave out {--drop-repeats:false}.",
                code="repeats_counted",
                repeats=repeats,
            )
        )
    units = rows.groupby(UNIT, sort=False)
    rows, sizes = rows.assign(unit=units.ngroup(), place=units.cumcount()), units["who"].transform("size")
    return rows[sizes == settings.judgments if settings.judgments else sizes > 1]


def _ratings(rows: pd.DataFrame, values: pd.Series) -> Ratings:
    return collect_ratings(rows, values, "place", ["unit"], [])


def _on_properties(rows: pd.DataFrame) -> dict[str, float]:
    ratings, truth = _ratings(rows, rows["rating"]), _ratings(rows, (rows["value"] == TRUE).astype(int))
    return {
        "cells": rows["unit"].nunique(),
        "spearman": pooled(ratings, "spearman"),
        "alpha": estimate(tally(ratings), "alpha", "ordinal"),
        "agreement": pooled(truth, "percent"),
        "kappa": pooled(truth, "cohen"),
        "applicable_kappa": pooled(_ratings(rows, rows["applicable"].astype(int)), "cohen"),
    }


def property_report(table: pd.DataFrame, settings: AgreementSettings) -> Result:
    labels = read_labels(table)
    if labels.properties.empty:
        raise FlorpError("There are no ratings of proto-role properties here.", code="no_property_ratings")
    rows = _compared(labels.properties, settings, warnings := labels.warnings)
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
        f"ratings, was {_shown(summary['spearman'])}. With ratings of 4 and 5 as true, and all others and "
        f"inapplicable cases as false, Cohen's κ averaged {_shown(summary['mean_kappa'])} over "
        f"{counted(int(properties['kappa'].notna().sum()), 'property', 'properties')}."
    )
    figure = dots("Agreement between raters on each property.", series, "Agreement", line=0)
    return Result(summary, {"properties": properties}, warnings, {"properties": figure}, paragraph)


def _shown(value: float) -> str:
    return "undefined" if np.isnan(value) else coefficient(value)


def _on_labels(about: str, rows: pd.DataFrame) -> dict[str, object]:
    ratings = _ratings(rows, rows["value"])
    return {
        "about": about,
        "n": rows["unit"].nunique(),
        "agreement": pooled(ratings, "percent"),
        "kappa": pooled(ratings, "cohen"),
        "alpha": estimate(tally(ratings), "alpha", "nominal"),
    }


def _pairs(rows: pd.DataFrame, on: Sequence[str]) -> pd.DataFrame:
    """Each two annotators' values, both ways round."""
    own = rows[["who", *on, "value"]]
    pairs = own.merge(own, on=list(on), suffixes=("", "_2"))
    return pairs[pairs["who"] != pairs["who_2"]]


def role_report(table: pd.DataFrame, settings: AgreementSettings) -> Result:
    labels = read_labels(table)
    if labels.of(SENSE).empty and labels.of(ROLE).empty:
        raise FlorpError("There are no senses or semantic roles here.", code="no_roles")
    senses, roles = (_compared(labels.of(each), settings, labels.warnings) for each in (SENSE, ROLE))
    alike = senses.groupby(OF_PREDICATE)["value"].nunique().eq(1)
    subsets = {
        "sense": senses,
        "role": roles,
        "core role": roles[
            roles["value"].str.fullmatch(CORE).groupby(roles["unit"]).transform("any").astype(bool)
        ],
        "role under the same sense": roles[roles.set_index(OF_PREDICATE).index.isin(alike.index[alike])],
    }
    measures = pd.DataFrame([_on_labels(about, rows) for about, rows in subsets.items()])

    marked = labels.of(ROLE)[~labels.of(ROLE)["value"].isin([NONE, ""])]
    readers = labels.rows.drop_duplicates(["who", *OF_PREDICATE])
    chances = marked.merge(_pairs(readers, OF_PREDICATE)[["who", "who_2", *OF_PREDICATE]])
    theirs = marked[["who", *OF_ARGUMENT, "value"]].rename(columns={"who": "who_2", "value": "value_2"})
    chances = chances.merge(theirs, how="left")
    sense, role = measures.iloc[0], measures.iloc[1]
    summary = {
        "annotators": pd.concat([senses["who"], roles["who"]]).nunique(),
        "predicates": sense["n"],
        "arguments": role["n"],
        "sense": sense["agreement"],
        "role": role["agreement"],
        "role_kappa": role["kappa"],
        "role_alpha": role["alpha"],
        "span_f": chances["value_2"].notna().mean(),
        "labelled_span_f": (chances["value"] == chances["value_2"]).mean(),
    }
    pairs = _pairs(roles, OF_ARGUMENT)
    counts = pd.crosstab(pairs["value"], pairs["value_2"])
    confusion = pairs[pairs["value"] <= pairs["value_2"]].groupby(["value", "value_2"]).size()
    confusion = confusion.rename_axis(["role", "other_role"]).reset_index(name="pairs")
    confusion["pairs"] //= 1 + (confusion["role"] == confusion["other_role"])
    caption = "Where one annotator gave the row's role, the percentage in which another gave the column's."
    shares = {"": counts.where(counts > 0).div(counts.sum(axis=1), axis=0)}
    paragraph = "Agreement was undefined, because no argument had roles from two annotators."
    if role["n"]:
        on_senses = f"on the sense of {sense['agreement']:.1%} of {counted(sense['n'], 'predicate')}, and "
        paragraph = (
            f"Pairs of annotators agreed {on_senses * bool(sense['n'])}on the role of "
            f"{role['agreement']:.1%} of the {counted(role['n'], 'argument')} that both labelled (κ = "
            f"{_shown(role['kappa'])}). Agreement on which spans are arguments was F = "
            f"{_shown(summary['span_f'])}."
        )
    return Result(
        summary,
        {"measures": measures, "confusion": confusion},
        labels.warnings + [UNDEFINED] * bool(measures.isna().any(axis=None) or pd.isna(summary["span_f"])),
        {"confusion": grids(caption, shares, across="Another annotator")} if len(counts) else {},
        paragraph,
    )
