"""The `bootstrapping` analysis: inferring verbs' features from their counts in frames."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.prose import counted
from analysis.results import Result
from analysis.structure.latent.bootstrapping.count_moves import CountState
from analysis.structure.latent.bootstrapping.counts import count_matrix
from analysis.structure.latent.bootstrapping.declaration import BootstrappingSettings
from analysis.structure.latent.bootstrapping.learning_curve import add_curve, growing_samples
from analysis.structure.latent.bootstrapping.poisson import PoissonResponse
from analysis.structure.latent.chain import Model
from analysis.structure.latent.fitting import fit
from analysis.structure.latent.settings import feature_counts
from analysis.structure.latent.summaries import Labels, chosen_of, given_features, result_of


def run(table: pd.DataFrame, settings: BootstrappingSettings, context: Context) -> Result:
    warnings: list[str] = []
    matrix, worked_out = count_matrix(table, settings, warnings)
    counts, labels = matrix.to_numpy(), Labels(list(matrix.index), list(matrix.columns))
    fixed, sizes = int(worked_out["main_clauses"]), feature_counts(settings.features)
    rng = np.random.default_rng(settings.seed)
    samples = growing_samples(counts, settings.curve, rng)
    share = len(sizes) / (len(sizes) + len(samples))

    def model(seen: np.ndarray, features: int) -> Model:
        sweeps = settings.sweeps or 800 + 100 * features
        return Model(CountState, PoissonResponse(seen), features, sweeps, 0 if fixed else None)

    early = replace(context, progress=lambda done, words: context.progress(share * done, words))
    posteriors = fit([model(counts, size) for size in sizes], settings.chains, settings.seed, early)
    best, result = chosen_of(posteriors, settings), result_of(posteriors, labels, settings)
    given = given_features(best, settings)
    # The curve compares each sample with the final features, so it needs all of them to be reported.
    if samples and given.all():
        late = replace(
            context, progress=lambda done, _: context.progress(share + (1 - share) * done, "Learning curve")
        )
        fits = fit([model(sample, best.count) for sample in samples], settings.chains, settings.seed, late)
        add_curve(result, [*zip(samples, fits, strict=True), (counts, best)], labels, fixed, rng)

    verbs, occurrences = len(counts) - fixed, int(counts[fixed:].sum())
    result.summary |= {"occurrences": occurrences, "verbs": verbs, "frames": counts.shape[1]}
    result.tables["counts"] = matrix.stack().loc[lambda each: each > 0].rename("count").reset_index()
    result.settings, result.warnings = worked_out, warnings + result.warnings
    result.paragraph = (
        f"White's (2015) model of syntactic bootstrapping was fitted to {counted(occurrences, 'use')} of "
        f"{verbs:,} verbs in {counts.shape[1]:,} frames. It has binary features, exponential loadings with a "
        f"learned rate, and Poisson counts with a prevalence for each verb. {result.paragraph}"
    )
    if fixed:
        main_clauses, sharing = int(counts[0].sum()), int(best.present[1:, 0].sum())
        result.summary |= {"main_clauses": main_clauses, "verbs_like_assert": sharing if given[0] else None}
        shared = f", which it shared with {counted(sharing, 'verb')}" if given[0] else ""
        result.paragraph += (
            f" The pseudo-verb ASSERT took {counted(main_clauses, 'main clause')} as complements and had one "
            f"fixed feature{shared}."
        )
    return result
