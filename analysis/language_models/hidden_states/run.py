"""The components of the substituted words' states, as in section 5.5 of Masis and Anderson (2021)."""

import random
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from analysis.base import Context
from analysis.columns import match_headers
from analysis.errors import FlorpError, about_table
from analysis.language_models.hidden_states.declaration import HiddenStatesSettings
from analysis.language_models.hidden_states.figure import AXES, OUTCOMES, states_figure
from analysis.language_models.hidden_states.passages import label_words, read_passages
from analysis.language_models.requests import Choice
from analysis.language_models.scoring.engine import share_of
from analysis.messages import Message
from analysis.passages import Passage
from analysis.pretrained_models import require_models
from analysis.prose import counted
from analysis.results import Result
from analysis.rows.rows_to_analyse import keep_where

MAX_PASSAGES = 10_000


def run(table: pd.DataFrame, settings: HiddenStatesSettings, context: Context) -> Result:
    require_models("The analysis hidden_states")
    warnings: list[str] = []
    asked = context.study.passages() if context.study else {}
    shown = read_passages(_stimuli(table, settings, context), settings, warnings, asked)
    if len(shown) > MAX_PASSAGES:
        raise FlorpError(
            "There are over {max_passages:,} passages. Choose some of them with {--where}.",
            code="too_many_passages",
            max_passages=MAX_PASSAGES,
        )
    fitted = _fitting_passages(shown, settings, context, warnings)

    from analysis.language_models.hidden_states.states import StateReader

    context.progress(0, f"Loading {settings.model}")
    reader = StateReader(settings.model, settings.layer)
    if unread := {each for each in (*shown, *fitted) if not reader.can_read(each.blank)}:
        warnings.append(
            Message(
                "Left out {passages} with a choice that cannot be read.",
                code="passages_left_out",
                severity="note",
                passages=counted(len(unread), "passage"),
            )
        )
        shown, fitted = ([each for each in some if each not in unread] for some in (shown, fitted))
    if len(fitted) < 2 or not shown:
        raise FlorpError("The components need two passages or more.", code="too_few_passages")
    words = pd.DataFrame(
        [
            (each.item, *pair)
            for each in fitted
            for pair in zip(each.blank.choices, each.columns, strict=True)
        ],
        columns=["item", "word", "label"],
    )
    words["label"] = label_words(words["word"], words["label"])
    share = len(words) / (len(words) + len(shown))
    states = reader.substituted([each.blank for each in fitted], share_of(context.progress, 0, share))
    masked = reader.masked([each.blank for each in shown], share_of(context.progress, share, 1 - share))

    components = PCA(2, svd_solver="full").fit(states.astype(float))
    if not components.explained_variance_ratio_[1] > 1e-9:
        raise FlorpError(
            "The states vary in fewer than two directions. Give more passages.", code="too_few_directions"
        )
    words[AXES] = components.transform(states)
    blanks = pd.DataFrame([_outcome(*pair) for pair in zip(shown, (m.choice for m in masked), strict=True)])
    blanks["correct"] = blanks["correct"].astype("Int64")
    blanks[AXES] = components.transform(np.array([each.state for each in masked]))
    if cut := int(blanks["cut"].sum()):
        warnings.append(
            Message(
                "Cut {passages} around the blank, as too long for the model.",
                code="passages_cut",
                passages=counted(cut, "passage"),
            )
        )
    if unmarked := int(blanks["correct"].isna().sum()):
        warnings.append(
            Message(
                "The accuracy leaves out {passages} with no answer among the choices.",
                code="unmarked_passages",
                passages=counted(unmarked, "passage"),
            )
        )
    summary = {
        "model": settings.model,
        "revision": reader.revision,
        "layer": reader.network.layer,
        "fitted_passages": len(fitted),
        "fitted_states": len(words),
        "projected_blanks": len(blanks),
        "variance_pc1": components.explained_variance_ratio_[0],
        "variance_pc2": components.explained_variance_ratio_[1],
        "accuracy": blanks["correct"].mean(),
    }
    return Result(
        summary=summary,
        tables={"clusters": _clusters(words, blanks), "words": words, "blanks": blanks},
        warnings=warnings,
        figures={"hidden_states": states_figure(words, blanks, components.explained_variance_ratio_)},
        paragraph=_paragraph(summary),
        settings={"layer": reader.network.layer},
    )


def _stimuli(table: pd.DataFrame, settings: HiddenStatesSettings, context: Context) -> pd.DataFrame:
    """Use a study's lists if there is a study, since they exist before anyone has answered."""
    if context.study is not None:
        table = match_headers(context.study.lists, settings.columns())
        table = keep_where(table.mask(table == ""), context.where)
    if {"stimulus", "kind"} <= set(table.columns) and "kind" not in context.where:
        return table[table["kind"] == "target"]
    return table


def _fitting_passages(
    shown: list[Passage], settings: HiddenStatesSettings, context: Context, warnings: list[str]
) -> list[Passage]:
    passages = shown
    if settings.fit_on:
        with about_table("fit_on", warnings) as own:
            passages = read_passages(context.tables["fit_on"], settings, own, {})
    drawn = random.Random(settings.seed).sample(
        range(len(passages)), min(len(passages), settings.fit_passages)
    )
    return [passages[at] for at in sorted(drawn)]


def _outcome(passage: Passage, choice: Choice) -> dict[str, Any]:
    chosen = None if choice.tie else passage.blank.choices[choice.best[0]]
    return {
        "item": passage.item,
        "answer": passage.answer or None,
        "chosen": chosen,
        "correct": int(chosen == passage.answer) if passage.answer in passage.blank.choices else None,
        "cut": int(choice.cut),
    }


def _clusters(words: pd.DataFrame, blanks: pd.DataFrame) -> pd.DataFrame:
    groups = [("word", label, rows) for label, rows in words.groupby("label")] + [("blank", "all", blanks)]
    groups += [("blank", OUTCOMES[correct], rows) for correct, rows in blanks.groupby("correct")]
    return pd.DataFrame(
        {
            "state": state,
            "label": label,
            "count": len(rows),
            **rows[AXES].mean(),
            "spread": np.sqrt(rows[AXES].var(ddof=0).sum()),
            "distance_to_blanks": np.hypot(*(rows[AXES].mean() - blanks[AXES].mean())),
        }
        for state, label, rows in groups
    )


def _paragraph(summary: dict[str, Any]) -> str:
    return (
        f"We put each choice into the blanks of {counted(summary['fitted_passages'], 'passage')}, and took "
        f"its state in layer {summary['layer']} of {summary['model']}, averaged over its tokens. The first "
        f"two principal components of these {summary['fitted_states']:,} states explained "
        f"{summary['variance_pc1']:.1%} and {summary['variance_pc2']:.1%} of their variance. We projected "
        f"the states of {counted(summary['projected_blanks'], 'masked blank')} onto them."
    )
