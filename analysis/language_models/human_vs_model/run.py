from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context, Progress
from analysis.language_models.human_vs_model.accuracy import accuracy_table, with_majority
from analysis.language_models.human_vs_model.answers import MAJORITY, Answers, read_answers
from analysis.language_models.human_vs_model.declaration import HumanVsModelSettings
from analysis.language_models.human_vs_model.difference import Difference
from analysis.language_models.human_vs_model.figures import Estimates, figures
from analysis.language_models.human_vs_model.respondents import PEOPLE
from analysis.language_models.human_vs_model.stimuli import ByStimulus, without_name_clashes
from analysis.messages import Message
from analysis.prose import coefficient, counted, degrees, listed, p_clause, spoken
from analysis.references import cite
from analysis.results import Result

METHOD = Message(
    "Differences from people come from linear mixed models, with Satterthwaite's df.",
    code="model",
    severity="note",
)


def run(table: pd.DataFrame, settings: HumanVsModelSettings, context: Context) -> Result:
    result = Result()
    notes, tables = result.warnings, result.tables
    answers = read_answers(table, settings, context.study, notes)
    by_stimulus, has_people = ByStimulus(answers), len(answers.people) > 0
    if not answers.models:
        notes.append(
            Message(
                "No model has answered, so this describes people alone. A model answers with `florp ask`.",
                code="no_models",
            )
        )
    elif not has_people:
        notes.append(
            Message("No person's answers are here, so this describes the models alone.", code="no_people")
        )
    context.progress(0.1, "Comparing")
    grouped: Estimates = {}
    if answers.measure != "rating":
        rows = with_majority(answers)
        tables["accuracy"] = accuracy_table(rows, answers.models)
        for key, stimuli in answers.groups.items():
            grouped[key] = accuracy_table(rows[rows["stimulus"].isin(stimuli)], answers.models)
        if grouped:
            tables["accuracy_by"] = _stacked(answers, list(grouped.values()))
        if any(each["ci_low"].isna().any() for each in (tables["accuracy"], *grouped.values())):
            notes.append(Message("An accuracy that rests on one item has no interval.", code="no_interval"))
    elif answers.groups:
        means = (by_stimulus.means(stimuli) for stimuli in answers.groups.values())
        tables["means_by"] = _stacked(answers, list(means))
    if len(by_stimulus.values.columns) > 1:
        tables["correlation"] = by_stimulus.correlations(notes, settings.seed)
    if has_people and answers.models:
        if answers.measure != "rating":
            with threadpool_limits(1):
                tables |= _failures(by_stimulus) | _differences(by_stimulus, context.progress, notes)
        tables["gaps"] = by_stimulus.gaps(settings.gaps)
    tables["stimuli"] = by_stimulus.table()
    result.summary = _summary(answers, tables)
    result.settings = {"by": answers.by}
    result.figures = figures(by_stimulus, tables, grouped)
    if "difference" in tables and tables["difference"]["p"].notna().any():
        result.method.append(METHOD)
    has_ceiling = "correlation" in tables and tables["correlation"]["ceiling"].notna().any()
    result.references = cite(
        masis2021=has_people and answers.models,
        satterthwaite1946=result.method,
        cameron2011="accuracy" in tables,
        bonett2000="correlation" in tables,
        spearman1910=has_ceiling,
        brown1910=has_ceiling,
    )
    result.paragraph = " ".join(_sentences(answers, result))
    return result


def _stacked(answers: Answers, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack the groups' tables, and begin each row with its group's levels."""
    stacked = pd.concat(tables, ignore_index=True)
    keys = [key for key, table in zip(answers.groups, tables, strict=True) for _ in range(len(table))]
    return pd.concat(
        [without_name_clashes(pd.DataFrame(keys, columns=answers.by), stacked), stacked], axis="columns"
    )


def _failures(table: ByStimulus) -> dict[str, pd.DataFrame]:
    found = {"failures": table.failures(table.values.index)}
    if groups := table.answers.groups:
        found["failures_by"] = _stacked(table.answers, list(map(table.failures, groups.values())))
    return found


def _differences(table: ByStimulus, progress: Progress, notes: list[str]) -> dict[str, pd.DataFrame]:
    answers, overall, by_group, interactions = table.answers, [], [], []
    for model in answers.models:
        difference = Difference(table, model, progress, notes)
        overall.append(difference.overall())
        if len(answers.groups) > 1:
            by_group.append(difference.by_group(answers.groups))
            interactions.append(difference.interaction(answers.groups))
    found = {"difference": pd.DataFrame(overall)}
    if by_group:
        found["difference_by"] = _stacked(answers, [own for _, own in pd.concat(by_group).groupby(level=0)])
        found["interaction"] = pd.DataFrame(interactions)
    return found


def _summary(answers: Answers, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "measure": answers.measure,
        "participants": answers.people["person"].nunique(),
        "models": len(answers.models),
        "stimuli": len(answers.cells),
    }
    if "accuracy" in tables:
        shares = dict(zip(tables["accuracy"]["respondent"], tables["accuracy"]["accuracy"], strict=True))
        named = {"human_accuracy": PEOPLE, "majority_accuracy": MAJORITY}
        summary |= {key: shares[name] for key, name in named.items() if name in shares}
        summary["model_accuracy"] = {name: shares[name] for name in answers.models}
    if "correlation" in tables:
        own = tables["correlation"].query("first == @PEOPLE")
        summary["correlation"] = dict(zip(own["second"], own["spearman"], strict=True))
        summary["ceiling"] = dict(zip(own["second"], own["ceiling"], strict=True))
    return summary


def _sentences(answers: Answers, result: Result) -> Iterator[str]:
    summary, tables = result.summary, result.tables
    sides = [counted(summary[f"{noun}s"], noun) for noun in ("participant", "model") if summary[f"{noun}s"]]
    yield answers.subset.sentence(
        f"{listed(sides)} answered {counted(summary['stimuli'], 'stimulus', 'stimuli')}."
    )
    did = "gave people's commonest answer on" if answers.measure == "agreement" else "was right on"
    for row in tables["accuracy"].itertuples() if "accuracy" in tables else ():
        share = f"{row.accuracy:.1%}" + _interval(row, "{:.1%}".format)
        if row.respondent == PEOPLE:
            yield f"People {did.replace('was', 'were')} {share} of {counted(row.judgments, 'judgment')}."
        else:
            who = (
                "Their majority, a tie being none,"
                if row.respondent == MAJORITY
                else f"The model {row.respondent}"
            )
            yield f"{who} {did} {share} of {counted(row.stimuli, 'stimulus', 'stimuli')}."
    if "difference" in tables and len(tested := tables["difference"].dropna(subset="p")):
        yield METHOD
        for row in tested.itertuples():
            interval = _interval(row, lambda end: f"{100 * end:z.1f}")
            test = f"t({degrees(row.df)}) = {row.statistic:z.2f}, {p_clause(row.p)}"
            yield f"{row.model} differed by {100 * row.estimate:+z.1f} percentage points{interval}, {test}."
    for row in tables["interaction"].dropna().itertuples() if "interaction" in tables else ():
        yield _interaction_sentence(answers, tables["difference_by"], row)
    if "correlation" in tables:
        own = tables["correlation"].query("first == @PEOPLE").dropna(subset="spearman")
        for row in own.itertuples():
            other = row.second if row.second in answers.models else f"the {row.second}"
            rho = coefficient(row.spearman) + _interval(row, coefficient)
            ceiling = "" if pd.isna(row.ceiling) else f", against a ceiling of {coefficient(row.ceiling)}"
            yield f"By item, people correlated with {other} at Spearman's ρ = {rho}{ceiling}."
        if own["ceiling"].notna().any():
            yield "The ceiling is the square root of people's split-half reliability (Spearman–Brown)."


def _interaction_sentence(answers: Answers, differences: pd.DataFrame, test: Any) -> str:
    own = differences[differences["model"] == test.model]["estimate"]
    points = [(100 * value, "/".join(key)) for value, key in zip(own, answers.groups, strict=True)]
    (low, lowest), (high, highest) = (
        pick(each for each in points if pd.notna(each[0])) for pick in (min, max)
    )
    return (
        f"For {test.model}, the difference {'varied' if test.p < 0.05 else 'did not vary'} significantly by "
        f"{listed(list(map(spoken, answers.by)))} (F({test.df}, {degrees(test.den_df)}) = "
        f"{test.statistic:.2f}, {p_clause(test.p)}): it ran from {low:+z.1f} points for {lowest} to "
        f"{high:+z.1f} for {highest}."
    )


def _interval(row: Any, written: Callable[[float], str]) -> str:
    return "" if pd.isna(row.ci_low) else f" (95% CI {written(row.ci_low)} to {written(row.ci_high)})"
