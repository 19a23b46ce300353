"""How properties and roles go together, as in Table 1 of Spaulding et al. (2025)."""

import pandas as pd

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.results import Result
from analysis.roles.charts import grids
from analysis.roles.labels import OF_ARGUMENT, STEPS, gold_for, read_labels
from analysis.roles.predicates import CORE, ROLE
from analysis.roles.properties import FALSE, INAPPLICABLE, TRUE, in_order
from analysis.roles.settings import GoldSettings

GOLD, OTHER = "gold", "other"
VALUES = (TRUE, FALSE, INAPPLICABLE)


def _cross_counts(who: str, own: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Count every combination, even if it never occurs. Gold fills in for missing roles or properties."""
    is_role, is_property = own["question"] == ROLE, ~own["question"].isin(STEPS)
    roles = own[is_role] if is_role.any() else gold[gold["question"] == ROLE]
    properties = own[is_property] if is_property.any() else gold[~gold["question"].isin(STEPS)]
    roles = roles[roles["value"] != ""]
    role = roles["value"].where(roles["value"].str.fullmatch(CORE), OTHER)
    rows = properties[properties["value"] != ""].merge(roles[OF_ARGUMENT].assign(role=role), on=OF_ARGUMENT)
    levels = [in_order(list(rows["question"].unique())), VALUES, sorted(set(rows["role"]))]
    every = pd.MultiIndex.from_product(levels, names=["property", "value", "role"])
    counts = rows.groupby(["question", "value", "role"]).size().reindex(every, fill_value=0)
    table = pd.DataFrame(
        {
            "arguments": counts,
            "share_of_value": counts / counts.groupby(["property", "value"]).transform("sum"),
            "share_of_role": counts / counts.groupby(["property", "role"]).transform("sum"),
        }
    ).reset_index()
    table.insert(0, "properties", "predicted" if is_property.any() else GOLD)
    table.insert(0, "roles", "predicted" if is_role.any() else GOLD)
    table.insert(0, "respondent", who)
    return table


def run(table: pd.DataFrame, settings: GoldSettings, context: Context) -> Result:
    labels = read_labels(table)
    gold = gold_for(labels, context).rename(columns={"gold": "value"})
    tables = [_cross_counts(GOLD, gold[:0], gold)]
    if labels.is_judgments:
        tables += [_cross_counts(who, rows, gold) for who, rows in labels.rows.groupby("who", sort=False)]
    if not (tables := [each for each in tables if len(each)]):
        raise FlorpError(
            "No argument here has both a role and properties. Name a table of them with {--gold}.",
            code="no_roles_with_properties",
        )
    counts = pd.concat(tables, ignore_index=True)
    true = counts[counts["value"] == TRUE]
    names = in_order(list(true["property"].unique()))

    def panels(share: str) -> dict[str, pd.DataFrame]:
        wide = true.pivot(index=["respondent", "property"], columns="role", values=share)
        # Only the first are drawn, so those whose roles and properties have one source come first.
        ordered = true["respondent"].iloc[(true["roles"] != true["properties"]).argsort(kind="stable")]
        return {who: wide.loc[who].reindex(names) for who in ordered.unique()}

    figures = {
        "roles_by_property": grids(
            "Of the arguments of which a property is true, the percentage in each role.",
            panels("share_of_value"),
            across="Role",
        ),
        "properties_by_role": grids(
            "Of the arguments in a role, the percentage of which a property is true.",
            panels("share_of_role"),
            across="Role",
        ),
    }
    first = tables[0]
    arguments = int(first.groupby("property")["arguments"].sum().max())
    if counts.isna().any(axis=None):
        labels.warnings.append(
            Message(
                "A share is undefined where no argument has that value, or that role.", code="undefined_share"
            )
        )
    return Result(
        {"arguments": arguments, "properties": len(names), "respondents": len(tables)},
        {"counts": counts},
        labels.warnings,
        figures,
        _paragraph(first, arguments),
    )


def _paragraph(counts: pd.DataFrame, arguments: int) -> str:
    who = counts["respondent"].iloc[0]
    shares = counts[counts["value"] == TRUE].pivot(index="property", columns="role", values="share_of_role")
    whose = "gold labels" if who == GOLD else f"labels of {who}"
    start = f"Among {counted(arguments, 'argument')} in the {whose}"
    if not {"ARG0", "ARG1"} <= set(shares) or (gaps := (shares["ARG0"] - shares["ARG1"]).dropna()).empty:
        return f"{start}, too few were ARG0 and ARG1 for those roles to be compared."
    ends = (
        f"{name.replace('_', ' ')} (true of {shares.at[name, 'ARG0']:.0%} of ARG0 and "
        f"{shares.at[name, 'ARG1']:.0%} of ARG1)"
        for name in (gaps.idxmax(), gaps.idxmin())
    )
    return f"{start}, the property that leaned most towards ARG0 was {next(ends)}, and least, {next(ends)}."
