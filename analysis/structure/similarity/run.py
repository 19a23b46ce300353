"""The `similarity` analysis: a matrix of similarities, and a map of it."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.results import Result
from analysis.structure import figures
from analysis.structure.from_table import SCORES, quoted
from analysis.structure.judgments import read_judgments
from analysis.structure.settings import SimilaritySettings
from analysis.structure.similarity.scaling import scale
from analysis.structure.space import Space, from_judgments

POOR_STRESS, SUSPECT_STRESS = 0.2, 0.005


def run(table: pd.DataFrame, settings: SimilaritySettings, context: Context) -> Result:
    notes: list[str] = []
    judgments = read_judgments(table, settings, settings.score, context.study, notes)
    space, counts = from_judgments(judgments, SCORES[settings.score])
    pairs = space.pairs(n=counts).sort_values("similarity", ascending=False, kind="stable", ignore_index=True)
    size = len(space.labels)
    if unjudged := size * (size - 1) // 2 - len(pairs):
        notes.append(
            Message(
                "Nobody judged {pairs}, so those cells of the matrix are empty.",
                code="unjudged_pairs",
                pairs=counted(unjudged, "pair"),
            )
        )
    ordered = space.among(_clustered_order(space))
    matrix = pd.DataFrame(ordered.values, ordered.labels, ordered.labels)
    caption = f"Similarity as the {space.meaning}, in clustered order."
    result = Result(
        summary={
            "task": judgments.task,
            "rows": size,
            "pairs": len(pairs),
            "judgments": len(judgments.answer),
            "raters": judgments.raters,
            "stress": None,
        },
        tables={"pairs": pairs, "matrix": ordered.matrix()},
        figures={"heat_map": figures.heat_map(matrix, [], "similarity", caption)},
        warnings=notes,
        paragraph=(
            f"From {judgments.sample}, we measured the similarity of {counted(len(pairs), 'pair')} among "
            f"{size:,} items as the {space.meaning}."
        ),
        settings=judgments.settings,
    )
    if reason := _why_no_map(space, pairs, settings.dimensions):
        notes.append(Message("There is no map, since {reason}", code="no_map", reason=reason))
    else:
        _add_map(result, space, settings, context)
    return result


def _clustered_order(space: Space) -> np.ndarray:
    distances = squareform(np.nanmax(space.values) - space.values, checks=False)
    return hierarchy.leaves_list(hierarchy.average(np.nan_to_num(distances, nan=np.nanmean(distances))))


def _why_no_map(space: Space, pairs: pd.DataFrame, dimensions: int) -> str:
    judged = ~np.isnan(space.values)
    if len(judged) < dimensions + 2:
        return f"one in {dimensions} dimensions needs at least {dimensions + 2} items."
    if pairs["similarity"].round(12).nunique() == 1:
        return "all pairs are equally similar."
    if connected_components(judged)[0] > 1:
        return Message(
            "the items fall into sets that were never compared with each other. Choose one with {--where}.",
            code="unconnected_items",
        )
    if len(pairs) <= dimensions * len(judged) - dimensions * (dimensions + 1) // 2:
        return "too few pairs were judged to fix the items' places."
    return ""


def _add_map(result: Result, space: Space, settings: SimilaritySettings, context: Context) -> None:
    with threadpool_limits(1):
        points, stress = scale(
            space.values, settings.dimensions, settings.seed, lambda done: context.progress(done, "Scaling")
        )
    names = [f"dimension_{place + 1}" for place in range(settings.dimensions)]
    result.summary["stress"] = stress
    result.tables["map"] = pd.DataFrame({"row": space.labels, **dict(zip(names, points.T, strict=True))})
    caption = f"The items by non-metric multidimensional scaling (stress {coefficient(stress)})."
    result.figures["map"] = figures.point_map(space.labels, points, ["dimension 1", "dimension 2"], caption)
    result.paragraph += (
        f" Non-metric multidimensional scaling in {settings.dimensions} dimensions had a stress "
        f"(Kruskal's formula 1) of {coefficient(stress)}."
    )
    partners = (~np.isnan(space.values)).sum(axis=1)
    if loose := [space.labels[place] for place in np.flatnonzero(partners <= settings.dimensions)]:
        result.warnings.append(
            Message(
                "Too few pairs were judged to fix the place on the map of {quoted}.",
                code="loose_items",
                quoted=quoted(loose),
            )
        )
    if stress > POOR_STRESS:
        result.warnings.append(
            Message(
                "The map's stress is {stress}, so its distances are only a rough guide. More {--dimensions} "
                "would fit better.",
                code="high_stress",
                stress=coefficient(stress),
            )
        )
    elif stress < SUSPECT_STRESS:
        result.warnings.append(
            Message(
                "The map's stress is near 0, as happens with few items or with groups that lie far apart. "
                "Other maps may fit as well, so read little into its details.",
                code="degenerate_map",
            )
        )
