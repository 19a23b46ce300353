"""Questions outside the main task. What people typed is counted, and never quoted."""

import pandas as pd

from analysis.columns import as_labels, as_numbers, is_numeric, natural_order
from analysis.design import MAX_POINTS
from analysis.rows.subsets import Subset


def question_tables(subset: Subset) -> dict[str, pd.DataFrame]:
    answers = as_labels(subset.rows["response"]).dropna()
    if subset.has_options:
        ticks = as_numbers(answers).groupby(
            as_labels(subset.rows["element_text"]).rename("response"), sort=False
        )
        shares = ticks.agg(n="sum", share="mean").astype({"n": int}).reset_index()
        return {"questions": pd.DataFrame([{"n": ticks.size().max()}]), "answers": shares}
    if subset.is_free_text:
        return {"questions": pd.DataFrame([{"n": len(answers)}])}
    numeric = is_numeric(answers) and not (subset.scale and subset.scale.level == "nominal")
    figures = as_numbers(answers).agg(["mean", "std", "median", "min", "max"]) if numeric else pd.Series()
    tables = {"questions": pd.DataFrame([{"n": len(answers)} | figures.rename({"std": "sd"}).to_dict()])}
    declared = subset.scale.categories if subset.scale else ()
    if declared or not numeric or (not subset.scale and answers.nunique() <= MAX_POINTS):
        order = list(dict.fromkeys([*declared, *natural_order(answers.unique())]))
        counts = answers.value_counts().reindex(order, fill_value=0).rename_axis("response")
        tables["answers"] = pd.DataFrame({"n": counts, "share": counts / len(answers)}).reset_index()
        if subset.scale and subset.scale.labels:
            labels = dict(zip(declared, subset.scale.labels, strict=True))
            tables["answers"].insert(1, "point_label", counts.index.map(labels))
    return tables
