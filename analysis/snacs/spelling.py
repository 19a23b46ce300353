"""Which hierarchy an analysis uses, and what it makes of labels as people typed them."""

from collections.abc import Iterable

import pandas as pd

from analysis.base import Context
from analysis.messages import Message
from analysis.prose import counted
from analysis.snacs.annotations import SIDES
from analysis.snacs.inventory import (
    DEFAULT_VERSION,
    PREFIX,
    Inventory,
    built_in,
    inventory_from_rows,
    with_prefix,
)
from analysis.snacs.settings import InventorySettings
from analysis.snacs.supersenses import OUTLINES

NOTHING = ("", "_", "-", "NA")
NO_TARGET = ("`d", "`c", "`i", "NONSNACS")
UNKNOWN_COLUMNS = ["label", "suggestion", "count", "annotators", "first_row"]
NAMED_IN_WARNING = 30


def choose_inventory(settings: InventorySettings, context: Context, labels: Iterable[str]) -> Inventory:
    if "hierarchy" in context.tables:
        return inventory_from_rows(context.tables["hierarchy"].to_dict("records"))
    if settings.inventory:
        return built_in(settings.inventory)
    if settings.labels:
        return inventory_from_rows(settings.labels)
    counts = pd.Series(list(labels), dtype="str").value_counts()
    versions = map(built_in, [DEFAULT_VERSION, *OUTLINES])
    return max(versions, key=lambda each: sum(n for label, n in counts.items() if each.resolve(str(label))))


def respell(labels: pd.DataFrame, inventory: Inventory) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the labels in the inventory's spelling, a table of the unknown labels, and warnings."""
    labels = labels.copy()
    warnings: list[str] = []
    for side in SIDES:
        labels[side] = labels[side].mask(labels[side].isin(NOTHING), "")
    typed = labels.reset_index(names="row").melt(["row", "annotator"], list(SIDES), value_name="label")
    known = {label: inventory.resolve(label) for label in typed["label"].unique()}
    resolved = typed["label"].map(known)
    supersense = resolved.isin([label.name for label in inventory.labels])
    recased = supersense & (typed["label"].map({label: with_prefix(label) for label in known}) != resolved)
    # Accept other capitals only from an annotator who mostly uses them. A stray "WHole" is a typo.
    by_habit = (2 * recased.astype(int) - supersense).groupby(typed["annotator"]).transform("sum") > 0
    resolved = resolved.mask(recased & ~by_habit)
    unknown = _unknown(typed[resolved.isna() & (typed["label"] != "")], inventory)
    # What stays unresolved must not pass for a supersense, so it loses its prefix.
    spelled = resolved.fillna(typed["label"].str.replace(r"^[pP]\.\s*", "", regex=True)).to_numpy()
    labels["role"], labels["function"] = spelled[: len(labels)], spelled[len(labels) :]

    supersense = labels["role"].str.startswith(PREFIX)
    repeats, differs = (
        (supersense & is_so).groupby(labels["annotator"].to_numpy()).transform("any").to_numpy()
        for is_so in (labels["function"] == labels["role"], labels["function"] != "")
    )
    if (implied := supersense & (labels["function"] == "") & ~repeats & differs.any()).any():
        labels["function"] = labels["function"].mask(implied, labels["role"].to_numpy())
        warnings.append(
            Message(
                "Where an annotator never repeats the role as the function, an empty function is taken to "
                "be the role ({rows}).",
                code="empty_function",
                rows=counted(int(implied.sum()), "row"),
            )
        )
    return labels, unknown, warnings


def _unknown(typed: pd.DataFrame, inventory: Inventory) -> pd.DataFrame:
    rows = [
        (
            label,
            inventory.suggest(str(label)),
            len(own),
            ", ".join(sorted(set(own["annotator"]))),
            own["row"].min(),
        )
        for label, own in typed.groupby("label")
    ]
    return pd.DataFrame(rows, columns=UNKNOWN_COLUMNS).sort_values(
        "count", ascending=False, kind="stable", ignore_index=True
    )


def unknown_warning(unknown: pd.DataFrame, inventory: Inventory, outcome: str) -> list[str]:
    if unknown.empty:
        return []
    named = [
        f"'{label:.40}' ({count:,}" + (f", perhaps {meant})" if isinstance(meant, str) else ")")
        for label, meant, count in unknown[UNKNOWN_COLUMNS[:3]].to_numpy()
    ]
    more = ", …" if len(named) > NAMED_IN_WARNING else ""
    return [
        Message(
            "These labels are not in {title}, and {outcome}: {named}{more}. The table unknown_labels has "
            "their rows. Correct them, or give a hierarchy of your own.",
            code="unknown_labels",
            title=inventory.title,
            outcome=outcome,
            named=", ".join(named[:NAMED_IN_WARNING]),
            more=more,
        )
    ]
