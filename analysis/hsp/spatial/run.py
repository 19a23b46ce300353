"""The `spatial` analysis: how closely the ratings of a learned nonce verb follow the true verb's."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.describe.charts import Measure
from analysis.errors import FlorpError
from analysis.hsp import charts
from analysis.hsp.factorial import Factorial, FactorialResult
from analysis.hsp.means import cell_of, counts, mean_with_interval, missing_intervals
from analysis.hsp.models import check_references, fit_factorial
from analysis.hsp.settings import Method
from analysis.hsp.shared_columns import shown
from analysis.hsp.spatial.declaration import SpatialSettings
from analysis.hsp.spatial.ratings import Ratings, read_ratings
from analysis.hsp.wording import by_condition, interval
from analysis.messages import Message
from analysis.mixed.formula.syntax import Name
from analysis.mixed.inference.effect_sizes import effect_of
from analysis.mixed.inference.marginal_means import marginal_means
from analysis.prose import coefficient, counted
from analysis.results import Figure, Result

CORRELATION = ["correlation", "ci_low", "ci_high"]
SLOPE = "true_similarity"
GROUPS = ["participant", "participation", "training_set", "verb"]
FEWEST_PAIRS = 3
NEIGHBOURS = 3
# The default reference levels: the hardest condition of the training sets that Florp generates.
HARDEST = {"informativity": "low", "training_size": "small"}


def run(table: pd.DataFrame, settings: SpatialSettings, context: Context) -> Result:
    result = Result()
    ratings = read_ratings(table, settings, context, result.warnings)
    novel, factors = ratings.novel, ratings.factors
    reference = {
        name: level for name, level in HARDEST.items() if name in factors and level in set(novel[name])
    }
    reference |= {shown(name): level for name, level in settings.reference.items()}
    check_references(novel, factors, reference)
    result.settings = ratings.settings

    participations = _correlations(novel, ["participant", "participation", "verb", *factors])
    overall = _means(participations, []).iloc[0]
    result.summary = {
        "n": int(novel[SLOPE].count()),
        "participants": novel["participant"].nunique(),
        "sittings": novel["participation"].nunique(),
        **{name: overall[name] for name in CORRELATION},
        "slope": None,
        "known_correlation": None,
        "model": None,
    }
    result.tables = {"conditions": _means(participations, factors), "verbs": _means(participations, ["verb"])}
    if undefined := int(participations["correlation"].isna().sum()):
        result.warnings.append(
            Message(
                "No correlation for {participations} in which the nonce verb's ratings never vary, or fewer "
                "than {fewest_pairs} pairs have a true similarity.",
                code="undefined_correlations",
                participations=counted(undefined, "participation"),
                fewest_pairs=FEWEST_PAIRS,
            )
        )
    result.warnings += missing_intervals(result.tables["conditions"])
    findings = _add_model(result, ratings, reference, settings.method, context)
    _add_known_pairs(result, ratings, participations)
    result.tables |= {"neighbours": _neighbours(novel, factors), "sittings": participations}
    result.figures = dict(_figures(ratings, result.tables))
    result.paragraph = " ".join(_sentences(ratings, result, findings))
    return result


def _correlations(frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Pearson's r between the ratings and the true similarities, for each combination of the keys."""
    cell = cell_of(frame, keys)
    values = frame[["z", SLOPE]].dropna()
    groups = values.groupby(cell)
    centred = values - groups.transform("mean")
    squares = (centred**2).groupby(cell).sum()
    r = centred.prod(axis="columns").groupby(cell).sum() / np.sqrt(squares.prod(axis="columns"))
    defined = (groups.size() >= FEWEST_PAIRS) & (groups.max() > groups.min()).all(axis="columns")
    table = frame[keys].groupby(cell).first().assign(pairs=groups.size(), correlation=r.where(defined))
    return table.fillna({"pairs": 0}).astype({"pairs": int}).reset_index(drop=True)


def _means(participations: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    means = mean_with_interval(participations, keys, "correlation", CORRELATION).clip(-1, 1)
    return counts(participations, keys, "sittings").join(means).reset_index(drop=True)


def _add_model(
    result: Result, ratings: Ratings, reference: Mapping[str, str], method: Method, context: Context
) -> FactorialResult | None:
    novel = ratings.novel.dropna(subset=SLOPE)
    groups = ["participation", "verb"] if method == "white" else GROUPS
    in_words = "the ratings of the nonce verb"
    design = Factorial("z", in_words, "ratings", "gaussian", ratings.factors, groups, SLOPE, reference)
    try:
        if novel[SLOPE].nunique() < 2:
            raise FlorpError("Every pair has the same true similarity.", code="constant_similarity")
        with threadpool_limits(1):
            findings = fit_factorial(
                novel, design, method, partial(context.progress, 0.3, "Fitting the model")
            )
            result.tables |= {"slopes": _slopes(findings, novel, ratings.factors), **findings.tables()}
    except FlorpError as error:
        template = "There is no model of the ratings, and so no slope. {message}"
        result.warnings.append(error.message.within(template).as_severity("warning"))
        return None
    result.summary["model"] = findings.summary
    if method == "white":
        result.summary["slope"] = result.tables["fixed"].set_index("term")["estimate"].get(SLOPE)
    else:
        result.summary["slope"] = _slopes_across(findings, [])["estimate"].iloc[0]
    result.warnings += findings.warnings
    result.method += findings.method
    return findings


def _slopes_across(findings: FactorialResult, factors: list[str]) -> pd.DataFrame:
    return effect_of(findings.full, (Name(SLOPE),), [Name(SLOPE)], {}, factors).table


def _slopes(findings: FactorialResult, novel: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """The full model's slope in each condition."""
    modelled, table = list(findings.design.factors), counts(novel, factors).reset_index(drop=True)
    slopes = _slopes_across(findings, modelled)[["estimate", "se", "ci_low", "ci_high"]]
    slopes = marginal_means(findings.full.fit.model, modelled).cells.join(slopes)
    joined = table.merge(slopes, "left", modelled) if modelled else table.merge(slopes, "cross")
    return joined.rename(columns={"estimate": "slope"})


def _add_known_pairs(result: Result, ratings: Ratings, participations: pd.DataFrame) -> None:
    """Add a check on known pairs. If training affects their ratings, it changed how the scale was used."""
    known, factors = ratings.known, ratings.factors
    if known.empty:
        result.warnings.append(
            Message(
                "No known pairs were rated, so there is no check on the use of the scale.",
                code="no_known_pairs",
            )
        )
        return
    spread = known.groupby("participation")["rating"].agg(mean="mean", sd="std")
    own = _correlations(known, ["participation"]).join(spread, "participation").drop(columns="pairs")
    own = (
        participations[["participant", "participation", *factors]]
        .drop_duplicates()
        .merge(own, on="participation")
    )
    if own["correlation"].isna().all():
        result.warnings.append(
            Message(
                "The check on known pairs is undefined: it takes {fewest_pairs} pairs with varying ratings, "
                "and someone else's ratings of them.",
                code="undefined_known_check",
                fewest_pairs=FEWEST_PAIRS,
            )
        )
    if len(own):
        scale = own.groupby(cell_of(own, factors))[["mean", "sd"]].mean()
        result.tables["known"] = _means(own, factors).join(scale)
        result.summary["known_correlation"] = own.drop_duplicates("participation")["correlation"].mean()


def _neighbours(novel: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Return the known verbs that were rated most similar to the nonce verb."""
    keys = ["verb", *factors]
    means = novel.groupby([*keys, "other"])["z"].agg(n="size", mean_z="mean").reset_index()
    means = means.sort_values([*keys, "mean_z"], ascending=[True] * len(keys) + [False], kind="stable")
    means.insert(len(keys), "rank", means.groupby(keys).cumcount() + 1)
    return means[means["rank"] <= NEIGHBOURS].rename(columns={"other": "word"}).reset_index(drop=True)


def _figures(ratings: Ratings, tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, Figure]]:
    factors, follows = ratings.factors, Measure("correlation with the true verb's ratings")
    what = "Mean correlation between a participation's ratings of the nonce verb and those of the true verb"
    caption = f"{what}, by condition, with 95% intervals."
    yield from charts.by_condition(
        "correlations", caption, tables["conditions"], factors, CORRELATION, follows
    )
    yield from charts.learned_against_true(ratings.novel.dropna(subset=SLOPE), factors)
    if "slopes" in tables:
        caption = "The full model's slope on true similarity in each condition, with 95% intervals."
        columns, slope = ["slope", "ci_low", "ci_high"], Measure("slope on true similarity", reference=0)
        yield from charts.by_condition("slopes", caption, tables["slopes"], factors, columns, slope)
    if len(tables["verbs"]) > 1:
        caption = f"{what}, by verb, with 95% intervals."
        yield from charts.by_condition("verbs", caption, tables["verbs"], ["verb"], CORRELATION, follows)
    if "known" in tables:
        caption = (
            f"Mean correlation between a participation's ratings of known pairs and "
            f"{ratings.known_against}, with 95% intervals. Training should make no difference here."
        )
        check = Measure("correlation on known pairs", reference=0)
        yield from charts.by_condition("known", caption, tables["known"], factors, CORRELATION, check)


def _sentences(ratings: Ratings, result: Result, findings: FactorialResult | None) -> Iterator[str]:
    summary = result.summary
    yield (
        f"We compared {counted(summary['n'], 'rating')} of the nonce verb, from "
        f"{counted(summary['participants'], 'participant')} in "
        f"{counted(summary['sittings'], 'participation')}, with the true verb's similarity to the same "
        "verbs. Ratings were z-scored by participant."
    )
    if not np.isnan(summary["correlation"]):
        each = by_condition(result.tables["conditions"], ratings.factors, "correlation")
        yield (
            f"The mean correlation within a participation was "
            f"{interval(*(summary[name] for name in CORRELATION))}{f', and {each}' if each else ''}."
        )
    if findings:
        yield from findings.sentences()
    if findings and findings.reported is not findings.full:
        row = result.tables["fixed"].set_index("term").loc[SLOPE]
        levels = [each.levels[0] for each in findings.reported.fit.model.variables.factors.values()]
        at = f" for {'/'.join(levels)}" if levels else ""
        yield (
            f"In the reduced model the slope on true similarity{at} was {row['estimate']:z.3f} (SE = "
            f"{row['se']:.3f})."
        )
    if pd.notna(known := summary["known_correlation"]):
        yield (
            f"On known pairs, a participation's ratings correlated {coefficient(known)} on average "
            f"with {ratings.known_against}."
        )
