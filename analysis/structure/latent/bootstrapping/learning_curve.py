"""The learning curve: what the count model finds in growing samples of the same occurrences."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from analysis.messages import Message
from analysis.results import Figure, Result
from analysis.structure.latent.alignment import overlap
from analysis.structure.latent.posterior import Posterior
from analysis.structure.latent.summaries import Labels, features_table

if TYPE_CHECKING:
    import matplotlib.figure

GROWTH = 3
SHUFFLES = 50


def growing_samples(counts: np.ndarray, how_many: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return non-empty samples from small to large. Each contains the last, as a learner's input does."""
    samples = [counts]
    for _ in range(how_many):
        samples.insert(0, rng.binomial(samples[0], 1 / GROWTH))
    return [sample for sample in samples[:-1] if sample.any()]


def add_curve(
    result: Result,
    fits: list[tuple[np.ndarray, Posterior]],
    labels: Labels,
    fixed: int,
    rng: np.random.Generator,
) -> None:
    """The last of `fits` uses all the counts. If `fixed` is 1, the first row is ASSERT and is left out."""
    final = fits[-1][1].probabilities[fixed:]
    rows, features = [], []
    for counts, posterior in fits:
        own, heard = posterior.probabilities[fixed:], int(counts[fixed:].sum())
        order, matched = _match(own, final, fixed)
        rows.append(
            {
                "occurrences": heard,
                "verbs_heard": int(counts[fixed:].any(axis=1).sum()),
                "overlap": matched,
                "chance": np.mean([_match(rng.permutation(own), final, fixed)[1] for _ in range(SHUFFLES)]),
                "converged": posterior.diagnostics["converged"],
                "rhat_max": posterior.diagnostics["rhat_max"],
            }
        )
        table = features_table(replace(posterior, by_chain=posterior.by_chain[..., order]), labels)
        table.insert(0, "occurrences", heard)
        features.append(table)
    curve = pd.DataFrame(rows)
    result.tables |= {"learning": curve, "learning_features": pd.concat(features, ignore_index=True)}
    result.figures["learning"] = Figure(
        "How far the features found in a sample overlap with those found in all the counts, which are the "
        "last point and so overlap fully.",
        partial(_draw, curve),
    )
    if unsettled := sum(row["converged"] is False for row in rows[:-1]):
        result.warnings.append(
            Message(
                "The chains did not converge for {unsettled} of the learning curve's {count} smaller "
                "samples.",
                code="not_converged",
                unsettled=unsettled,
                count=len(rows) - 1,
            )
        )


def _match(own: np.ndarray, final: np.ndarray, fixed: int) -> tuple[np.ndarray, float]:
    """The order in which a sample's features best match the final ones, and their mean overlap in it."""
    alike = overlap(final[:, :, None], own[:, None, :])
    order = np.r_[:fixed, fixed + linear_sum_assignment(alike[fixed:, fixed:], maximize=True)[1]]
    return order, float(alike[np.arange(len(order)), order].mean())


def _draw(curve: pd.DataFrame, figure: "matplotlib.figure.Figure") -> None:
    axes, sizes = figure.subplots(), curve["occurrences"].clip(lower=1)
    axes.plot(sizes, curve["overlap"], marker="o", label="features found")
    axes.plot(sizes, curve["chance"], linestyle="--", color="0.5", label="with the verbs shuffled")
    axes.set(xscale="log", ylim=(0, 1.03), xlabel="occurrences of verbs", ylabel="overlap (Jaccard's index)")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.legend()
