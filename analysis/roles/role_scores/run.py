from typing import Any

import pandas as pd

from analysis.base import Context
from analysis.describe.intervals import clustered_mean
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.results import Figure, Result
from analysis.roles import scoring
from analysis.roles.charts import dots, grids
from analysis.roles.labels import Labels, gold_for, no_gold, read_labels
from analysis.roles.predicates import CORE, PREDICATE, SPANS
from analysis.roles.properties import in_order
from analysis.roles.role_scores.declaration import ScoreSettings
from analysis.roles.role_scores.errors import error_page, error_table, some_errors
from analysis.roles.scoring import ANSWERED, MODES

MOST_IN_WORDS = 6


def run(table: pd.DataFrame, settings: ScoreSettings, context: Context) -> Result:
    labels = read_labels(table)
    if not labels.is_judgments and "gold" not in context.tables:
        raise FlorpError(
            "This table has no answers apart from its own labels. Name the right ones with {--gold}.",
            code="no_gold",
        )
    gold, warnings = gold_for(labels, context), labels.warnings
    roles, senses = scoring.scored_roles(labels, gold), scoring.scored_senses(labels, gold)
    properties = {mode: scoring.scored_properties(labels, gold, mode) for mode in MODES}
    if roles.empty and senses.empty and properties["false"].empty:
        raise no_gold(context)
    if unscored := len(labels.properties) - len(properties["false"]):
        warnings.append(
            Message(
                "Left out {judgments} of a property that has no gold rating.",
                code="ungraded_left_out",
                severity="note",
                judgments=counted(unscored, "judgment"),
            )
        )

    tables, figures = dict[str, pd.DataFrame](), dict[str, Figure]()
    if len(roles):
        tables |= {"roles": _accuracy(roles), "by_role": _by_role(roles)}
        figures |= _role_figures(tables["roles"], roles)
        if (sizes := tables["roles"]["arguments"]).nunique() > 1:
            warnings.append(
                Message(
                    "The respondents were scored on different cases: {min:,} to {max:,} arguments. "
                    "{analysis property_effect} compares them on those that they share.",
                    code="different_cases",
                    min=sizes.min(),
                    max=sizes.max(),
                )
            )
    if len(steps := _steps(labels, senses, roles)):
        tables["steps"] = steps
    if len(properties["false"]):
        tables |= _f1_tables(properties)
        figures |= _property_figures(tables, settings.inapplicable)
        if tables["by_property"]["f1"].isna().any():
            warnings.append(
                Message(
                    "F1 is undefined for a property that is never true and never said to be. The macro "
                    "average leaves it out.",
                    code="undefined_f1",
                )
            )
    tables["malformed"] = _malformed(labels, warnings)
    errors = some_errors([senses, roles, properties[settings.inapplicable]], warnings)
    tables["errors"] = error_table(errors, labels.sentences)
    overview = _overview(tables, settings.inapplicable)
    return Result(
        _summary(overview, tables, warnings),
        {name: each.rename(columns={"who": "respondent"}) for name, each in tables.items()},
        warnings,
        figures,
        _paragraph(overview, settings.inapplicable),
        downloads={"errors.html": lambda: error_page(errors, labels.sentences).encode()},
    )


def _accuracy(roles: pd.DataFrame) -> pd.DataFrame:
    def of(who: str, rows: pd.DataFrame) -> dict[str, Any]:
        shares, is_read = rows["gold"].value_counts(normalize=True), rows["outcome"] == ANSWERED
        found = clustered_mean(rows["right"].astype(float), rows["who"], rows["sentence"], share=True)
        low, high = found[["ci_low", "ci_high"]].iloc[0]
        return {
            "who": who,
            "arguments": len(rows),
            "accuracy": rows["right"].mean(),
            "low": low,
            "high": high,
            "exact_match": rows["exact"].mean(),
            "malformed": int((~is_read).sum()),
            "well_formed_accuracy": rows["right"][is_read].mean(),
            "majority_role": shares.index[0],
            "majority_baseline": shares.iloc[0],
        }

    return pd.DataFrame([of(*group) for group in roles.groupby("who", sort=False)])


def _by_role(roles: pd.DataFrame) -> pd.DataFrame:
    groups = roles.assign(role=roles["gold"]).groupby(["who", "role"])
    return groups.agg(
        arguments=("right", "size"), accuracy=("right", "mean"), exact_match=("exact", "mean")
    ).reset_index()


def _steps(labels: Labels, senses: pd.DataFrame, roles: pd.DataFrame) -> pd.DataFrame:
    """Each step's accuracy where it was reached."""
    found = labels.of(PREDICATE)
    hits = scoring.is_listed(found["predicate"], found["value"])
    marked = labels.of(SPANS)[["who", "sentence", "predicate", "value"]].rename(columns={"value": "spans"})
    spans = roles.merge(marked)
    spans["right"] = scoring.is_listed(spans["span"], spans["spans"])
    steps = pd.concat([found.assign(right=hits), senses, spans.assign(question=SPANS)]).astype(
        {"right": float}
    )
    groups = steps.rename(columns={"question": "step"}).groupby(["who", "step"], sort=False)
    return groups["right"].agg(n="size", accuracy="mean").reset_index()


def _f1_tables(properties: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    averages, each = [], []
    for mode, rows in properties.items():
        each.append(scoring.f1_table(rows).assign(inapplicable=mode))
        majority = scoring.f1_averages(scoring.f1_table(scoring.majority_answers(rows))).drop(columns="n")
        both = scoring.f1_averages(each[-1]).join(majority.add_prefix("majority_"))
        averages.append(both.reset_index().assign(inapplicable=mode))
    stacked = {
        "properties": pd.concat(averages, ignore_index=True),
        "by_property": pd.concat(each, ignore_index=True),
    }
    return {name: table.set_index(["who", "inapplicable"]).reset_index() for name, table in stacked.items()}


def _malformed(labels: Labels, warnings: list[str]) -> pd.DataFrame:
    rows = labels.rows[labels.rows["outcome"] != ANSWERED]
    if len(rows):
        warnings.append(
            Message(
                "For {count:,} of {judgments} the reply was malformed, refused or cut off. They count as "
                "wrong: see the table malformed.",
                code="malformed_replies",
                count=len(rows),
                judgments=counted(len(labels.rows), "judgment"),
            )
        )
    groups = rows.groupby(["who", "outcome"], sort=False)
    return groups["reply"].agg(judgments="size", example="first").reset_index()


def _role_figures(accuracy: pd.DataFrame, roles: pd.DataFrame) -> dict[str, Figure]:
    rows = accuracy.set_index("who")
    series = {"Accuracy": rows[["low", "high"]].assign(value=rows["accuracy"])}
    for name, label in (("exact_match", "Exact match"), ("majority_baseline", "Majority baseline")):
        series |= {label: rows[name].to_frame("value")} if rows[name].notna().any() else {}
    said = (
        roles["value"]
        .where(roles["value"].str.fullmatch(CORE), "other")
        .mask(roles["value"] == "", "no answer")
    )
    gold, given = sorted(set(roles["gold"])), sorted({*roles["gold"], *said})
    panels = {
        who: pd.crosstab(each["gold"], said[each.index], normalize="index")
        .reindex(columns=given, fill_value=0)
        .reindex(gold)
        for who, each in roles.groupby("who", sort=False)
    }
    return {
        "roles": dots(
            "Accuracy on core roles, with 95% intervals clustered by sentence.",
            series,
            "Share right",
            limits=(0, 1),
        ),
        "confusion": grids(
            "What each core role was taken for, in percent.", panels, across="Said", down="Gold"
        ),
    }


def _property_figures(tables: dict[str, pd.DataFrame], mode: str) -> dict[str, Figure]:
    averages, each = (
        tables[name][tables[name]["inapplicable"] == mode] for name in ("properties", "by_property")
    )
    if averages.empty:
        return {}
    names = {"micro_f1": "Micro F1", "macro_f1": "Macro F1", "majority_micro_f1": "Majority baseline, micro"}
    series = {label: averages.set_index("who")[name].to_frame("value") for name, label in names.items()}
    panels = {
        who: rows.set_index("property")["f1"].to_frame("value").loc[in_order(list(rows["property"]))]
        for who, rows in each.groupby("who", sort=False)
    }
    how = f"with inapplicable cases {_in_words(mode)}"
    return {
        "properties": dots(f"F1 on the properties, {how}.", series, "F1", limits=(0, 1)),
        "by_property": dots(f"F1 on each property, {how}.", panels, "F1", limits=(0, 1)),
    }


def _in_words(mode: str) -> str:
    return "skipped" if mode == "skip" else "counted as false"


def _overview(tables: dict[str, pd.DataFrame], mode: str) -> pd.DataFrame:
    scores = [tables["roles"].set_index("who")] if "roles" in tables else []
    if "properties" in tables:
        scores.append(tables["properties"][tables["properties"]["inapplicable"] == mode].set_index("who"))
    figures = ["arguments", "accuracy", "exact_match", "majority_baseline", "n", "micro_f1", "macro_f1"]
    return pd.concat(scores or [pd.DataFrame()], axis="columns").reindex(columns=figures)


def _summary(overview: pd.DataFrame, tables: dict[str, pd.DataFrame], warnings: list[str]) -> dict[str, Any]:
    """Give scores only for a single respondent, since no one figure stands for several."""
    summary = {"respondents": len(overview), "malformed": int(tables["malformed"]["judgments"].sum())}
    if overview.empty:
        warnings.append(
            Message(
                "Accuracy and F1 are undefined, because no core role or applicable property was judged.",
                code="undefined_scores",
            )
        )
    return summary | (
        overview.iloc[0].drop(["arguments", "n"]).dropna().to_dict() if len(overview) == 1 else {}
    )


def _paragraph(overview: pd.DataFrame, mode: str) -> str:
    sentences = []
    for who, row in overview.head(MOST_IN_WORDS).iterrows():
        clauses = []
        if pd.notna(row.accuracy):
            exact = f"; exact match {row.exact_match:.1%}" if pd.notna(row.exact_match) else ""
            clauses.append(
                f"labelled {row.accuracy:.1%} of {counted(int(row.arguments), 'core argument')} correctly "
                f"(majority baseline {row.majority_baseline:.1%}{exact})"
            )
        if pd.notna(row.micro_f1):
            clauses.append(
                f"reached a micro F1 of {coefficient(row.micro_f1)} and a macro F1 of "
                f"{coefficient(row.macro_f1)} on {counted(int(row.n), 'property judgment')}, with "
                f"inapplicable cases {_in_words(mode)}"
            )
        if clauses:
            sentences.append(f"{who} {', and '.join(clauses)}.")
    if len(overview) > MOST_IN_WORDS:
        sentences.append(f"The tables have all {len(overview)} respondents.")
    return " ".join(sentences)
