"""What people wrote in a text box. It is measured, and never quoted."""

import pandas as pd

from analysis.columns import as_labels, as_text, first_present
from analysis.describe import charts
from analysis.describe.description import Description
from analysis.prose import counted
from analysis.rows.subsets import Subset
from analysis.rows.trials import recorded_numbers


def describe_texts(subset: Subset, participant: str | None, by: list[str]) -> Description:
    rows = subset.rows.dropna(subset="response")
    texts = as_text(rows["response"])
    sizes = pd.DataFrame({"words": texts.str.count(r"\S+"), "characters": texts.str.len()})
    sizes["pasted"] = recorded_numbers(rows, "pasted_characters") > 0
    columns = {
        "n": ("words", "size"),
        "median_words": ("words", "median"),
        "median_characters": ("characters", "median"),
        "with_pasting": ("pasted", "sum"),
    }
    (overall,) = sizes.groupby(lambda _: 0).agg(**columns).to_dict("records")
    keys = [as_labels(rows[name]).rename(f"item_{name}" if name in columns else name) for name in by]
    table = sizes.groupby(keys, dropna=False).agg(**columns).reset_index() if by else pd.DataFrame([overall])
    counts = {"judgments": overall.pop("n")}
    counts |= {"participants": rows[participant].nunique()} if participant else {}
    words = overall["median_words"]
    said = (
        f"there were {counted(len(rows), 'written answer')}, with a median length of "
        f"{words:g} word{'' if words == 1 else 's'} ({overall['median_characters']:g} characters)."
    )
    if first_present(rows, "pasted_characters"):
        said += f" Text was pasted into {overall['with_pasting']:,} of them."
    caption = f"The lengths of the written answers ({subset.name})."
    figure = charts.histogram(caption, sizes["characters"], charts.Measure("characters"), "answers")
    return Description(counts | overall, {"texts": table}, {"lengths": figure}, subset.sentence(said))
