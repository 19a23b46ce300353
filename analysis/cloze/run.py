"""The result of a cloze task: each subset's tables, with a figure and a paragraph."""

from typing import Any

import pandas as pd

from analysis.base import Context
from analysis.cloze.counting import Norms, count_words
from analysis.cloze.declaration import ClozeSettings
from analysis.cloze.figure import figure
from analysis.columns import first_present, is_numeric, need_column
from analysis.prose import coefficient, counted, listed
from analysis.results import Result
from analysis.rows.rows_to_analyse import NothingToAnalyse, is_judgments_table
from analysis.rows.subsets import Subset, split_subsets, stack

MAX_LISTED = 8


def run(table: pd.DataFrame, settings: ClozeSettings, context: Context) -> Result:
    need_column(table, settings.value, (), "the typed words", "value")
    unit = need_column(table, settings.unit, ("stimulus", "item", "sentence"), "the contexts", "unit")
    result, found = Result(settings={"unit": unit}), []
    for subset in split_subsets(table, context.study):
        if subset.kind in ("target", "filler") and _holds_words(subset, settings.value):
            warnings: list[str] = []
            if len((norms := count_words(subset, unit, settings, warnings)).stimuli):
                found.append(norms)
            result.warnings += map(subset.note, warnings)
    if not found:
        raise NothingToAnalyse(
            "There are no typed words to count. If they are in another column, name it with {--value}.",
            code="no_typed_answers",
        )
    result.summary = found[0].subset.heading | _overall(found[0])
    result.tables["overview"] = stack([(each.subset, pd.DataFrame([_overall(each)])) for each in found])
    if designed := [each for each in found if "condition" in each.stimuli]:
        result.tables["conditions"] = stack(
            [(each.subset, each.by_condition.reset_index()) for each in designed]
        )
    result.tables["stimuli"] = stack([(each.subset, each.stimuli) for each in found])
    result.tables["typed_words"] = stack([(each.subset, each.words) for each in found])
    result.figures = {
        f"cloze_{number}" if number > 1 else "cloze": figure(each) for number, each in enumerate(found, 1)
    }
    result.paragraph = " ".join([*map(_sentences, found), _method(sum(each.coded for each in found))])
    return result


def _holds_words(subset: Subset, value: str) -> bool:
    rows = subset.rows
    if not first_present(rows, value):
        return False
    if value != "response":
        return True
    if subset.scale:
        return subset.scale.typed
    is_comment = is_judgments_table(rows) and subset.is_free_text
    return not (subset.is_choice or is_comment or is_numeric(rows[value]))


def _overall(norms: Norms) -> dict[str, Any]:
    counts = {"stimuli": len(norms.stimuli), "answers": int(norms.stimuli["n"].sum()), "coded": norms.coded}
    return counts | {name: norms.stimuli[name].mean() for name in norms.measures}


def _sentences(norms: Norms) -> str:
    stimuli, sizes = norms.stimuli, norms.stimuli["n"]
    each = f"{sizes.min():,}" + (f" to {sizes.max():,}" if sizes.max() > sizes.min() else "")
    answers, contexts = counted(int(sizes.sum()), "answer"), counted(len(stimuli), "context")
    said = [norms.subset.sentence(f"we counted {answers} in {contexts} ({each} in each).")]
    for name, subject, style in (
        ("modal_probability", "The mean cloze probability of the modal word", coefficient),
        ("true_probability", "That of the true word", coefficient),
        ("entropy", "The mean entropy, in bits,", "{:.2f}".format),
    ):
        if name in stimuli:
            values = stimuli[name]
            text = (
                f"{subject} was {style(values.mean())} (range {style(values.min())} to {style(values.max())})"
            )
            means = norms.by_condition[name].dropna() if "condition" in stimuli else pd.Series()
            if 1 < len(means) <= MAX_LISTED:
                text += ": " + listed([f"{style(mean)} for {level}" for level, mean in means.items()])
            said.append(f"{text}.")
    return " ".join([*said, *norms.misses])


def _method(coded: int) -> str:
    spelling = f"Confirmed codings gave the spelling of {counted(coded, 'answer')}. " if coded else ""
    return (
        f"{spelling}Answers that differed only in case, spacing or punctuation at their ends counted as one "
        "word. Entropy is that of the observed shares, which is too low on average where answers are few."
    )
