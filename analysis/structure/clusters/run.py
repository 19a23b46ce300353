"""The `structure` analysis: trees and principal components of a matrix of mean ratings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from analysis.base import Context
from analysis.columns import natural_order
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted, listed, spoken
from analysis.results import Result
from analysis.structure import figures
from analysis.structure.from_table import SCORES, quoted
from analysis.structure.means import Means, read_means
from analysis.structure.settings import StructureSettings
from analysis.structure.space import from_points, with_labels

MAX_ROWS_IN_PAIRS = 500
MAX_LISTED_COMPONENTS = 50
MAX_NAMED = 40


@dataclass(frozen=True)
class Components:
    scores: pd.DataFrame
    loadings: pd.DataFrame
    variance: pd.DataFrame


def run(table: pd.DataFrame, settings: StructureSettings, context: Context) -> Result:
    notes: list[str] = []
    means = read_means(table, settings, context.study, notes)
    matrix, points, score = means.matrix, means.filled, f"mean {SCORES[settings.score]}"
    components = principal_components(pd.DataFrame(points, matrix.index, matrix.columns), notes)
    context.progress(0.3, "Clustering")
    trees = [hierarchy.linkage(each, settings.linkage) for each in (points, points.T)]
    rows = _clustered("row", trees[0], components.scores, settings.clusters, notes)
    columns = _clustered("column", trees[1], components.loadings, settings.clusters, notes)
    ordered = matrix.loc[list(rows["row"]), list(columns["column"])]
    result = Result(
        summary={
            "rows": len(rows),
            "columns": len(columns),
            "judgments": int(means.cells["n"].sum()),
            "raters": means.raters,
            "clusters": rows["cluster"].nunique(),
            "components_95": int((components.variance["cumulative"] < 0.95 - 1e-12).sum()) + 1,
        },
        tables={
            "rows": rows,
            "columns": columns,
            "components": components.variance,
            "cells": means.cells,
            "matrix": with_labels(ordered, "row"),
        },
        warnings=notes,
        settings=means.settings,
    )
    if len(rows) <= MAX_ROWS_IN_PAIRS:
        result.tables["pairs"] = from_points(list(matrix.index), points, "euclidean", score).pairs()
    else:
        notes.append(
            Message(
                "Past {max_rows_in_pairs} rows, pairs are not listed. Give compare_spaces the ratings.",
                code="pairs_not_listed",
                max_rows_in_pairs=MAX_ROWS_IN_PAIRS,
            )
        )
    result.figures = {
        "heat_map": figures.heat_map(ordered, trees, score, f"The {score} of each cell, in clustered order."),
        "row_tree": figures.tree(trees[0], matrix.index, rows["cluster"].nunique(), settings.linkage),
        "column_tree": figures.tree(trees[1], matrix.columns, columns["cluster"].nunique(), settings.linkage),
        "variance": figures.variance(components.variance),
    }
    if len(components.variance) > 1:
        names = [f"component {n + 1} ({share:.0%})" for n, share in components.variance["share"][:2].items()]
        for axis, found, what in (("row", rows, "Scores"), ("column", columns, "Loadings")):
            caption = (
                f"{what} of each {means.settings[axis]} on the first two components, coloured by cluster."
            )
            found = found.dropna()
            result.figures[f"{axis}_components"] = figures.point_map(
                list(found[axis]), found[["pc1", "pc2"]].to_numpy(), names, caption, list(found["cluster"])
            )
    result.paragraph = _paragraph(result, means, settings)
    return result


def principal_components(matrix: pd.DataFrame, notes: list[str]) -> Components:
    """Find the components of the standardised columns, as R's prcomp does with scale = TRUE."""
    varies = matrix.std() > 1e-12 * matrix.abs().max(axis=None)
    if not varies.any():
        raise FlorpError(
            "Every {name} has the same mean ratings, so there is nothing to cluster.",
            code="constant_means",
            name=matrix.index.name,
        )
    if not varies.all():
        notes.append(
            Message(
                "The components leave out {quoted}, where no mean differs.",
                code="constant_columns",
                quoted=quoted(list(matrix.columns[~varies])),
            )
        )
    kept = matrix.loc[:, varies]
    standard = (kept - kept.mean()) / kept.std()
    _, sizes, axes = np.linalg.svd(standard, full_matrices=False)
    real = sizes > 1e-8 * sizes[0]
    eigenvalues, axes = sizes[real] ** 2 / (len(matrix) - 1), axes[real][:MAX_LISTED_COMPONENTS]
    # A component's sign is arbitrary, and would otherwise differ between machines.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).round(9).argmax(axis=1)])[:, None]
    loadings = pd.DataFrame(axes.T, kept.columns, [f"pc{place + 1}" for place in range(len(axes))])
    shares = eigenvalues / eigenvalues.sum()
    variance = {"eigenvalue": eigenvalues, "share": shares, "cumulative": shares.cumsum()}
    return Components(
        standard @ loadings,
        loadings.reindex(matrix.columns),
        pd.DataFrame({"component": np.arange(len(shares)) + 1, **variance}),
    )


def _clustered(
    axis: str, tree: np.ndarray, components: pd.DataFrame, count: int, notes: list[str]
) -> pd.DataFrame:
    """Return the components in the tree's order, with clusters numbered in that order."""
    order = hierarchy.leaves_list(tree)
    clusters = pd.factorize(hierarchy.fcluster(tree, count, "maxclust")[order])[0] + 1
    if clusters.max() < min(count, len(order)):
        notes.append(
            Message(
                "The tree of {axis}s has ties, so it was cut into {max} and not {count}.",
                code="tied_tree",
                axis=axis,
                max=clusters.max(),
                count=count,
            )
        )
    table = components.iloc[order].rename_axis(axis).reset_index()
    table.insert(1, "cluster", clusters)
    return table


def _paragraph(result: Result, means: Means, settings: StructureSettings) -> str:
    found, row, column = result.summary, spoken(means.settings["row"]), spoken(means.settings["column"])
    empty = int(means.matrix.isna().sum(axis=None))
    gaps = (
        f" The mean for their {column} stood in for {counted(empty, 'cell')} with no rating." if empty else ""
    )
    groups = result.tables["rows"].groupby("cluster")["row"].agg(natural_order)
    if found["rows"] <= MAX_NAMED:
        members = ": " + listed([f"{{{', '.join(group)}}}" for group in groups])
    else:
        members = f", of {listed([str(len(group)) for group in groups])} members"
    people = f" from {counted(means.raters, 'participant')}" if means.raters else ""
    scored = "" if settings.score == "raw" else f", as {SCORES[settings.score]}s within each participant,"
    return (
        f"We averaged {counted(found['judgments'], 'rating')}{people}{scored} by {row} ({found['rows']:,} "
        f"levels) and {column} ({found['columns']:,} levels).{gaps} Hierarchical clustering by {row} "
        f"(Euclidean distance, {settings.linkage} linkage) "
        f"was cut into {counted(len(groups), 'group')}{members}. In a "
        f"principal component analysis of the standardised means, the first component accounted for "
        f"{result.tables['components']['share'][0]:.0%} of the variance, and "
        f"{counted(found['components_95'], 'component')} for at least 95%."
    )
