"""The aggregate result: each subset's labels and raters, with a figure and a paragraph."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.aggregate import models
from analysis.aggregate.declaration import AggregateSettings
from analysis.agreement.compared_values import Compared, each_subset, rater_and_unit, read_compared
from analysis.agreement.declaration import AgreementSettings, RaterSettings
from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.agreement.warnings import cautions
from analysis.base import Context
from analysis.columns import as_labels, lookalikes
from analysis.costs import Cost
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import coefficient, counted, percent
from analysis.references import cite
from analysis.results import Figure, Result
from analysis.rows.subsets import Subset, stack

if TYPE_CHECKING:
    import matplotlib.figure

METHODS = {
    "majority": "majority vote",
    "dawid_skene": "the model of Dawid and Skene (1979)",
    "mace": "MACE (Hovy et al., 2013), with the labels' shares estimated",
}
COMPETENCE = {
    "majority": "agreement with the other raters",
    "dawid_skene": "probability of giving the true label",
    "mace": "probability of not guessing",
}
DOUBTFUL = 0.8
MOST_CELLS = 50_000_000
"""The most numbers in one of dawid_skene's matrices, which have a column for each label."""
JUDGMENTS_PER_CELL = 5


@dataclass
class Aggregated:
    subset: Subset
    compared: Compared
    statistics: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    warnings: list[str]


def run(table: pd.DataFrame, settings: AggregateSettings, context: Context) -> Result:
    if settings.smoothing and settings.method != "dawid_skene":
        raise FlorpError("{--smoothing} is for {--method:dawid_skene}.", code="smoothing_unused")
    rater, unit = rater_and_unit(table, settings)
    work = partial(_aggregate, rater=rater, unit=unit, settings=settings, context=context)
    found, skipped = each_subset(
        table, context.study, settings.value, work, "No labels were aggregated: {message}"
    )
    main = found[0]
    method = Message(
        "Raters' labels were aggregated by {method}.",
        code="aggregation",
        severity="note",
        method=METHODS[settings.method],
    )
    overviews = [(each.subset, pd.DataFrame([each.statistics])) for each in found]
    tables = {name: stack([(each.subset, each.tables[name]) for each in found]) for name in main.tables}
    certainty = "share of the votes" if settings.method == "majority" else "probability"
    caption = f"Each label's {certainty}, and each rater's competence: the {COMPETENCE[settings.method]}."
    return Result(
        summary=main.subset.heading | {"method": settings.method} | main.statistics,
        tables={"overview": stack(overviews)} | tables,
        warnings=[each.subset.note(warning) for each in found for warning in each.warnings] + skipped,
        figures={"certainty": Figure(caption, partial(_draw, main.tables, certainty), (6.4, 2.8))},
        paragraph=" ".join([method, *(_sentences(each, settings.method, certainty) for each in found)]),
        method=[method],
        references=cite(dawid1979=settings.method == "dawid_skene", hovy2013=settings.method == "mace"),
        settings={"rater": rater, "unit": unit, "factors": main.compared.unit[len(unit) :]},
    )


def _aggregate(
    subset: Subset, rater: str, unit: list[str], settings: AggregateSettings, context: Context
) -> Aggregated:
    warnings: list[str] = []
    as_nominal = AgreementSettings(
        level="nominal", **settings.model_dump(include=set(RaterSettings.model_fields))
    )
    compared = read_compared(subset, rater, unit, as_nominal, warnings)
    ratings = collect_ratings(subset.rows, compared.values, rater, compared.unit, ())
    if np.bincount(ratings.unit).max(initial=0) < 2:
        raise FlorpError(
            "No unit was judged by two raters, so nothing can be aggregated. Check {--unit} and {--rater}.",
            code="no_overlap",
        )
    for name in (rater, *compared.unit):
        warnings += lookalikes(as_labels(subset.rows[name]))
    warnings += cautions(subset, compared.value, ratings, "percent", "nominal")
    votes = models.Votes(ratings.rater.astype(np.int64), ratings.unit, ratings.category)
    fit = _fit(votes, settings, context, warnings)
    label, probability, tied = fit.best(settings.seed)
    _, share, _ = models.majority(votes).best(settings.seed)
    sizes, is_given = np.bincount(votes.unit), votes.label == label[votes.unit]
    support = np.bincount(votes.unit, is_given).astype(int)

    labels = pd.DataFrame(_named(subset, compared, ratings, label))
    labels = labels.assign(probability=probability, judgments=sizes, votes=support, tied=tied.astype(int))
    firsts = ratings.row[sizes.cumsum() - sizes]
    units = {
        f"item_{name}" if name in labels else name: as_labels(subset.rows[name].iloc[firsts]).array
        for name in compared.unit
    }
    judged = np.bincount(votes.rater)
    raters = pd.DataFrame({"rater": pd.array(ratings.rater_names, dtype="str"), "judgments": judged})
    raters = raters.assign(competence=fit.competence, agreement=np.bincount(votes.rater, is_given) / judged)
    if tied.any():
        template = "In {units}, labels tie. One was drawn at random, and the column 'tied' marks them."
        warnings.append(Message(template, code="tied_labels", units=counted(int(tied.sum()), "unit")))
    if alone := int((sizes == 1).sum()):
        template = "Only one rater judged {units}."
        warnings.append(Message(template, code="lone_units", units=counted(alone, "unit")))
    statistics = {
        "raters": len(raters),
        "units": len(labels),
        "judgments": len(votes.unit),
        "mean_probability": probability.mean(),
        "doubtful": int((probability < DOUBTFUL).sum()),
        "tied": int(tied.sum()),
        "against_majority": int((support / sizes < share - models.TIE).sum()),
        "median_competence": raters["competence"].median(),
        "converged": fit.converged,
    }
    tables = {"labels": pd.concat([pd.DataFrame(units), labels], axis="columns"), "raters": raters}
    return Aggregated(subset, compared, statistics, tables, warnings)


def _fit(
    votes: models.Votes, settings: AggregateSettings, context: Context, warnings: list[str]
) -> models.Fit:
    tick, judged = partial(context.progress, 0.5, "Aggregating labels"), np.bincount(votes.rater)
    if settings.method == "majority":
        return models.majority(votes)
    if settings.method == "mace":
        fit = models.mace(votes, tick)
    else:
        cells = votes.labels * int(max(votes.unit.max() + 1, len(votes.with_label(votes.rater)[0])))
        if cells > MOST_CELLS:
            raise FlorpError(
                "With {count:,} labels, this table is too large for dawid_skene. Use {--method:mace}.",
                code="too_many_labels",
                count=votes.labels,
            )
        context.expect(Cost(memory=8 * cells))
        fit = models.dawid_skene(votes, settings.smoothing, tick)
        if not settings.smoothing and np.median(judged) < JUDGMENTS_PER_CELL * votes.labels**2:
            warnings.append(
                Message(
                    "A typical rater gave {judgments}, too few to learn which labels they confuse. The "
                    "probabilities are then too high, and the labels can be worse than the majority's. Use "
                    "{--method:mace} or {--smoothing:2}.",
                    code="few_judgments",
                    judgments=counted(int(np.median(judged)), "judgment"),
                )
            )
    if len(judged) < models.FEWEST_RATERS:
        warnings.append(
            Message("With two raters, nothing shows which of them is the more competent.", code="two_raters")
        )
    if not fit.converged:
        warnings.append(Message("The fit did not converge, so some labels may change.", code="not_converged"))
    return fit


def _named(subset: Subset, compared: Compared, ratings: Ratings, label: np.ndarray) -> dict[str, Any]:
    """Each unit's `label` as it is written in the table. A choice's number goes beside it, as `option`."""
    values = as_labels(pd.Series(ratings.categories[label])).array
    if compared.value != "option" or "response" not in subset.rows:
        return {"label": values}
    responses = as_labels(subset.rows["response"].iloc[ratings.row]).reset_index(drop=True)
    chosen = ratings.category == label[ratings.unit]
    words = responses[chosen].groupby(ratings.unit[chosen]).first().reindex(range(len(label)))
    # dawid_skene can infer an option that nobody chose. Its words are known if they are always the same.
    if (by_option := responses.groupby(ratings.category)).nunique().max() == 1:
        words = by_option.first().reindex(label)
    return {"label": words.array, "option": values}


def _sentences(found: Aggregated, method: str, certainty: str) -> str:
    figures = found.statistics
    text = (
        f"{counted(figures['raters'], 'rater')} gave {counted(figures['judgments'], 'judgment')} of "
        f"{counted(figures['units'], 'unit')}. The chosen label's mean {certainty} was "
        f"{coefficient(figures['mean_probability'])}, and it was under {coefficient(DOUBTFUL)} for "
        f"{counted(figures['doubtful'], 'unit')}."
    )
    if method != "majority":
        differing = figures["against_majority"]
        text += f" It went against the majority in {counted(differing, 'unit')}"
        text += f" ({percent(differing / figures['units'])})." if differing else "."
    if figures["tied"]:
        text += f" In {counted(figures['tied'], 'unit')}, a tie was broken at random."
    text += f" The median rater's {COMPETENCE[method]} was {coefficient(figures['median_competence'])}."
    return found.subset.sentence(text + ("" if figures["converged"] else " The fit did not converge."))


def _draw(tables: dict[str, pd.DataFrame], certainty: str, figure: "matplotlib.figure.Figure") -> None:
    panels = (
        (tables["labels"]["probability"], f"label's {certainty}", "units"),
        (tables["raters"]["competence"].dropna(), "competence", "raters"),
    )
    for axes, (values, title, noun) in zip(figure.subplots(1, 2), panels, strict=True):
        axes.hist(values.clip(0, 1), bins=20, range=(0, 1), edgecolor="white", linewidth=0.5)
        axes.set(xlabel=title, ylabel=noun)
        axes.locator_params(axis="y", integer=True)
