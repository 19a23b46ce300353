"""People's and models' answers to one question, on one measure."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import (
    as_labels,
    as_numbers,
    as_text,
    first_present,
    fold,
    lookalikes,
    natural_order,
    need_column,
    require,
)
from analysis.design import StudyDesign
from analysis.errors import FlorpError, suggestion
from analysis.language_models.human_vs_model.consensus import agreement_with_people
from analysis.language_models.human_vs_model.declaration import USUAL_COLUMNS, HumanVsModelSettings
from analysis.language_models.human_vs_model.probabilities import probability_of_right
from analysis.language_models.human_vs_model.respondents import (
    PEOPLE,
    choose_models,
    correctness,
    identities,
    is_models_row,
)
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.rows_to_analyse import FLAGS
from analysis.rows.subsets import Subset, is_scored, measured, split_subsets, which_response

MAJORITY = "majority of people"
NO_LEVEL = "(empty)"
MOST_GROUPS = 200
Measure = Literal["accuracy", "agreement", "rating"]
Groups = dict[tuple[str, ...], pd.Index]
"""The stimuli of each combination of the levels of `by`, in natural order."""


@dataclass(frozen=True)
class Answers:
    measure: Measure
    rows: pd.DataFrame
    """For each judgment: `respondent`, `person` (NA for a model), `stimulus`, `item`, `value`, and
    `strength`, which is a model's probability of being right where that is known, and else the value."""
    cells: pd.DataFrame
    """The item table's columns, indexed by stimulus."""
    by: list[str]
    """The item columns that divide the stimuli into groups."""
    models: list[str]
    subset: Subset

    @property
    def people(self) -> pd.DataFrame:
        return self.rows[self.rows["respondent"] == PEOPLE]

    @cached_property
    def groups(self) -> Groups:
        if not self.by:
            return {}
        levels = self.cells[self.by].fillna(NO_LEVEL)
        found = {key: own.index for key, own in levels.groupby([levels[name] for name in levels])}
        orders = [natural_order(levels[name].unique()) for name in levels]
        ranks = [{level: n for n, level in enumerate(order)} for order in orders]
        keys = sorted(found, key=lambda key: [rank[level] for rank, level in zip(ranks, key, strict=True)])
        return {key: found[key] for key in keys}


def read_answers(
    table: pd.DataFrame, settings: HumanVsModelSettings, study: StudyDesign | None, notes: list[str]
) -> Answers:
    subset = choose_subset(table, settings.block, settings.question, study, notes)
    table, everyone = subset.rows, identities(subset.rows)
    is_model = everyone["person"].isna()
    models = choose_models(list(everyone.loc[is_model, "respondent"].unique()), settings.models)
    # The measure depends on how the chosen models answered, and not on any others.
    rows = everyone[~is_model | everyone["respondent"].isin(models)]
    measure, values = _values(replace(subset, rows=table.loc[rows.index]), rows, settings, notes)
    rows = rows.assign(value=values, strength=values)
    if measure == "accuracy":
        judged = everyone.assign(value=correctness(table["correct"], []))
        probability = probability_of_right(table, judged)[rows.index]
        rows["strength"] = probability.fillna(rows["value"])
        notes += [
            Message(
                "For {name}, the scores give no probability of the right option in {rows}, so 1 or 0 stands "
                "for it.",
                code="no_probability",
                name=name,
                rows=counted(int(own.isna().sum()), "row"),
            )
            for name, own in probability.groupby(rows["respondent"])
            if own.isna().any() and own.notna().any()
        ]
    rows = _answered(rows, notes)
    notes += _failure_notes(table.loc[rows.index], rows["respondent"])
    models = [name for name in models if (rows["respondent"] == name).any()]
    rows = _on_shared_stimuli(rows, settings.shared_only, notes)
    by = list(dict.fromkeys(subset.factors[:3] if settings.by is None else settings.by))
    if settings.by is None and not by and subset.keys and first_present(table, "condition"):
        by = ["condition"]
    answers = Answers(measure, rows, _cells(table.loc[rows.index], rows["stimulus"], by), by, models, subset)
    if (count := len(answers.groups)) > MOST_GROUPS:
        raise FlorpError(
            "{--by} makes {count:,} groups, and the limit is {most_groups}. Name other columns.",
            code="too_many_groups",
            count=count,
            most_groups=MOST_GROUPS,
        )
    notes += [warning for name in by for warning in lookalikes(answers.cells[name])]
    return answers


def choose_subset(
    table: pd.DataFrame, block: str | None, question: str | None, study: StudyDesign | None, notes: list[str]
) -> Subset:
    subsets = split_subsets(table, study)
    for key, wanted in (("block", block), ("question", question)):
        known = list(dict.fromkeys(filter(None, (subset.keys.get(key) for subset in subsets))))
        if wanted and wanted not in known:
            raise FlorpError(
                "No row has the {key} '{wanted}'. {hint}",
                code="no_such_part",
                key=key,
                wanted=wanted,
                hint=suggestion(wanted, known) if known else "",
            )
        subsets = [subset for subset in subsets if not wanted or subset.keys[key] == wanted]
    answered = [each for each in subsets if not each.is_unanswered or first_present(each.rows, "score")]
    subsets = answered or subsets
    chosen = next((subset for subset in subsets if is_models_row(subset.rows).any()), subsets[0])
    blocks = {each.keys.get("block") for each in subsets if each.kind == "target"}
    if others := blocks - {chosen.keys.get("block")}:
        notes.append(
            Message(
                "This is for the block '{block}'. For '{names}', use {--block}.",
                code="other_blocks",
                block=chosen.keys["block"],
                names=min(map(str, others)),
            )
        )
    return chosen


def _values(
    subset: Subset, rows: pd.DataFrame, settings: HumanVsModelSettings, notes: list[str]
) -> tuple[Measure, pd.Series]:
    table, is_model, score = subset.rows, rows["person"].isna(), settings.score
    if settings.value:
        need_column(table, None, [settings.value], "what to compare", "value")
    if (
        settings.value != "correct"
        and not settings.order
        and (yes := _label_to_count(subset, is_model, score))
    ):
        notes.append(
            Message(
                "The models only scored the sentences, so people's rating is their share of '{yes}'.",
                code="share_as_rating",
                yes=yes,
            )
        )
        said = as_text(table["response"])
        return "rating", (said == yes).astype(float).where(said.notna()).mask(
            is_model, as_numbers(table[score])
        )
    value = settings.value or ("response" if settings.order else None)
    is_marked = value != "response" and "correct" in table
    if is_marked and (correct := correctness(table["correct"], notes)).notna().any():
        if not value:
            _check_accuracy_is_meant(subset, rows.assign(correct=correct)[~is_model])
        return "accuracy", correct
    if not first_present(table[~is_model], "response"):
        raise FlorpError(
            "There is nothing to compare by: no row has 1 or 0 in a column 'correct', and no person has a "
            "'response'.",
            code="nothing_to_compare",
        )
    values, level = measured(subset, "response", None, notes, settings.order)
    if level == "nominal":
        notes.append(
            Message(
                "{reason}Each person is held to the commonest answer of the others, and a model to those "
                "same answers. Where several are equally common, they share the credit.",
                code="no_right_answers",
                reason="" if value else "No answer is marked as right. ",
            )
        )
        if subset.scale and subset.scale.typed:
            values = values.map(fold, na_action="ignore")
        failed = _failures(table).index
        return "agreement", agreement_with_people(values.mask(values.index.isin(failed), ""), rows)
    # A model that was not asked for a rating has only its score for the sentence.
    if (has_score := is_model & ~values.notna().groupby(rows["respondent"]).transform("any")).any():
        require(table, score)
        values = values.mask(has_score, as_numbers(table.loc[has_score, score], notes))
    return "rating", values


def _check_accuracy_is_meant(subset: Subset, people: pd.DataFrame) -> None:
    """Outside a study and its export, `correct` may be about another question than `response` is."""
    if subset.scale or all(name in subset.rows for name in (*FLAGS, "kind")) or "response" not in subset.rows:
        return
    people = people.assign(response=subset.rows["response"])
    if not first_present(people, "response"):
        return
    marks = people.groupby(["stimulus", "response"])["correct"].nunique()
    if not is_scored(people, is_export=False) or marks.max() > 1:
        raise which_response()


def _label_to_count(subset: Subset, is_model: pd.Series, score: str) -> str | None:
    """Return the first of two labels, such as Yes and No, if the models have scores but no answers."""
    models, people = subset.rows[is_model], subset.rows[~is_model]
    if first_present(models, "response", "correct") or not first_present(models, score):
        return None
    if not (first_present(people, "response") and first_present(people, "option")):
        return None
    labels = as_text(people["response"]).groupby(as_numbers(people["option"])).unique()
    return labels[1][0] if list(labels.map(len).items()) == [(1, 1), (2, 1)] else None


def _answered(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    for name, own in rows.groupby("respondent", sort=False)["value"]:
        if missing := int(own.isna().sum()):
            notes.append(
                Message(
                    "Left out {missing:,} of the {count:,} rows of {name}, which have no usable answer.",
                    code="unanswered_left_out",
                    severity="note",
                    missing=missing,
                    count=len(own),
                    name=name,
                )
            )
    if (rows := rows.dropna(subset="value")).empty:
        raise FlorpError("No row has an answer that can be compared.", code="nothing_to_compare")
    return rows


def _failures(table: pd.DataFrame) -> pd.Series:
    """The outcomes that are ties, refusals and the like, which count as wrong."""
    outcomes = as_text(table["model_outcome"]) if "model_outcome" in table else pd.Series(dtype="str")
    return outcomes[outcomes.notna() & ~outcomes.isin(["answered", "NA"])]


def _failure_notes(table: pd.DataFrame, respondent: pd.Series) -> list[str]:
    return [
        Message(
            "For {name}, {rows} with no answer ({own}) counted as wrong.",
            code="failures_are_wrong",
            name=name,
            rows=counted(len(own), "row"),
            own=", ".join(own.unique()),
        )
        for name, own in _failures(table).groupby(respondent)
    ]


def _on_shared_stimuli(rows: pd.DataFrame, shared_only: bool, notes: list[str]) -> pd.DataFrame:
    is_shared = rows.groupby("stimulus")["respondent"].transform("nunique") == rows["respondent"].nunique()
    if is_shared.all():
        return rows
    shared, every = rows.loc[is_shared, "stimulus"].nunique(), rows["stimulus"].nunique()
    if not shared_only:
        notes.append(
            Message(
                "Only {shared:,} of the {every:,} stimuli have an answer from every side. Each mean is over "
                "its own stimuli, and each comparison over those that its two sides share. "
                "{--shared-only:true} keeps those that all answered.",
                code="unshared_stimuli",
                shared=shared,
                every=every,
            )
        )
        return rows
    if not shared:
        raise FlorpError(
            "No stimulus was answered by people and by every model. Choose fewer with {--models}.",
            code="no_shared_stimuli",
        )
    notes.append(
        Message(
            "Left out {stimuli} that not all have answered.",
            code="unshared_left_out",
            severity="note",
            stimuli=counted(every - shared, "stimulus", "stimuli"),
        )
    )
    return rows[is_shared]


def _cells(table: pd.DataFrame, stimulus: pd.Series, by: list[str]) -> pd.DataFrame:
    require(table, *by)
    names = list(table.columns)
    if is_export := {"condition", "question", "excluded"} <= set(names):
        own = ["item", *names[names.index("condition") : names.index("question")]]
    else:
        own = [name for name in names if name not in (*USUAL_COLUMNS, *PERSON_COLUMNS)]
        own = ["item", "condition", *(name for name in own if not str(name).startswith(("score_", "model_")))]
    own = [name for name in own if names.count(name) == 1 and table[name].notna().any()]
    own = list(dict.fromkeys([*own, *by]))
    groups = pd.DataFrame({name: as_labels(table[name]) for name in own}, table.index).groupby(
        stimulus, sort=False
    )
    varies = groups.nunique() > 1
    for name in by:
        if varies[name].any():
            raise FlorpError(
                "{--by} needs columns that describe the items, but '{name}' differs among the rows of "
                "'{row}'. If the items were edited, choose one version with {--where}.",
                code="not_an_item_column",
                name=name,
                row=varies[name].idxmax(),
            )
    # In a plain table, a column that varies within a stimulus is about the answer.
    return groups.first()[[name for name in own if is_export or not varies[name].any()]]
