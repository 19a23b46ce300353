"""The result of snacs_corpus: the counts of section 4 of Schneider et al. (2018)."""

from typing import Any

import pandas as pd

from analysis.base import Context
from analysis.columns import first_present, match_headers
from analysis.formats.conllu.word_table import is_word_table
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.results import Result
from analysis.snacs.annotations import DOCUMENTS, EXPECTED, SIDES, TARGET, has_label_columns, read_annotations
from analysis.snacs.charts import frequency_figure
from analysis.snacs.inventory import PREFIX, Inventory, with_prefix
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.settings import InventorySettings
from analysis.snacs.spelling import NO_TARGET, choose_inventory, respell, unknown_warning
from analysis.snacs.tables import sentences_in
from analysis.snacs.units import target_category

KINDS = {
    "prepositions": ("P", "PP"),
    "infinitives": ("INF.P",),
    "genitive_clitics": ("POSS",),
    "possessive_pronouns": ("PRON.POSS",),
}
TARGET_COLUMNS = ["row", "annotator", "word", "category", "multiword", *SIDES]
LISTED_WORDS = 200


def run(table: pd.DataFrame, settings: InventorySettings, context: Context) -> Result:
    table, warnings = match_headers(table, EXPECTED), list[str]()
    is_spreadsheet = has_label_columns(table) and not is_word_table(table) and "response" not in table
    if is_spreadsheet:
        size, marked = _in_spreadsheet(table, warnings)
    else:
        is_of_everyone = context.where.keys().isdisjoint(("participant", "participation"))
        decided = context.study.adjudicated if context.study and is_of_everyone else {}
        size, marked = _in_sentences(sentences_in(table, decided))
    inventory = choose_inventory(settings, context, marked[list(SIDES)].to_numpy().flat)
    marked, unknown, notes = respell(marked, inventory)
    warnings += unknown_warning(unknown, inventory, "are counted as they stand") + notes
    marked = marked.reset_index(drop=True)
    special = marked["role"].isin([*inventory.specials, *NO_TARGET]) | marked["role"].str.match(r"\W")
    targets = marked[~special & (marked["role"] != "")]
    targets = targets.assign(**{side: targets[side].map(with_prefix).astype("str") for side in SIDES})
    pairs = targets[targets["function"] != ""].value_counts(list(SIDES)).reset_index()
    labels = _labels(targets, inventory)

    summary = size | {"targets": len(targets)} | _kinds(targets, warnings)
    same = pairs["role"] == pairs["function"]
    summary |= {
        "role_is_function": int(pairs["count"][same].sum()),
        "labels": int((labels["as_role"] + labels["as_function"] > 0).sum()),
        "roles": int((labels["as_role"] > 0).sum()),
        "functions": int((labels["as_function"] > 0).sum()),
        "pairs": len(pairs),
        "pairs_of_one_label": int(same.sum()),
        "special": int(special.sum()),
        "unlabelled": int((marked["role"] == "").sum()),
    }
    only_roles = [label.name for label in inventory.labels if not label.can_be_function]
    if misused := sorted(set(targets["function"]) & set(only_roles)):
        warnings.append(
            Message(
                "In {title}, these cannot be functions but are used so: {misused}.",
                code="misused_functions",
                title=inventory.title,
                misused=listed(misused),
            )
        )
    tables = {
        "labels": labels,
        "pairs": pairs,
        "words": _words(targets),
        "special_labels": marked[special].value_counts("role").rename_axis("label").reset_index(),
        "unknown_labels": unknown.drop(columns="annotators"),
    }
    figures = {"labels": frequency_figure(labels, inventory)} if len(targets) else {}
    paragraph = _paragraph(summary, labels)
    return Result(
        summary, tables, warnings, figures, paragraph, settings={"inventory": inventory.name or None}
    )


def _in_sentences(sentences: list[Sentence]) -> tuple[dict[str, Any], pd.DataFrame]:
    size = {
        "documents": len({sentence.document for sentence in sentences}),
        "sentences": len(sentences),
        "tokens": sum(len(sentence.words) for sentence in sentences),
    }
    rows = [_row(sentence, target) for sentence in sentences for target in sentence.targets]
    texts = dict.fromkeys(("annotator", "word", "category", *SIDES), "str")
    return size, pd.DataFrame(rows, columns=TARGET_COLUMNS).astype(texts).set_index("row")


def _row(sentence: Sentence, target: Target) -> tuple[Any, ...]:
    first = sentence.words[target.tokens[0] - 1]
    category = target.lexcat or (first.upos and target_category(target.tokens, target.role, sentence.words))
    word = sentence.form(target.tokens).lower()
    return first.line, "", word, category, len(target.tokens) > 1, target.role, target.function


def _in_spreadsheet(table: pd.DataFrame, warnings: list[str]) -> tuple[dict[str, Any], pd.DataFrame]:
    annotations = read_annotations(table)
    labels = annotations.labels
    warnings += annotations.warnings
    if annotations.final:
        labels = labels[labels["annotator"] == annotations.final]
    else:
        votes = labels.groupby([*TARGET, *SIDES])["role"].transform("size").where(labels["role"] != "", 0)
        labels = labels.iloc[(-votes.to_numpy()).argsort(kind="stable")].drop_duplicates(TARGET)
    if annotations.read["annotator"].nunique() > 1:
        whose = (
            f"the labels of '{annotations.final}'" if annotations.final else "each target's commonest labels"
        )
        warnings.append(Message("The counts are of {whose}.", code="whose_counts", whose=whose))
    warnings.append(
        Message(
            "The table lists targets only, so it gives no count of tokens or of multiword units.",
            code="targets_only",
        )
    )
    document = first_present(table, *DOCUMENTS)
    sentences = annotations.read["sentence"]
    size = {
        "documents": table[document].nunique() if document else 1,
        "sentences": sentences[sentences != ""].nunique() or None,
        "tokens": None,
    }
    return size, labels.assign(word=labels["word"].str.lower(), category="", multiword=None)


def _kinds(targets: pd.DataFrame, warnings: list[str]) -> dict[str, int | None]:
    multiword = None if targets["multiword"].isna().any() else int(targets["multiword"].sum())
    if (targets["category"] == "").any():
        warnings.append(
            Message(
                "Targets are not counted by kind, because some have no lexical category or tag.",
                code="no_kinds",
            )
        )
        return dict.fromkeys(KINDS) | {"multiword": multiword}
    return {kind: int(targets["category"].isin(each).sum()) for kind, each in KINDS.items()} | {
        "multiword": multiword
    }


def _labels(targets: pd.DataFrame, inventory: Inventory) -> pd.DataFrame:
    """Every label of the hierarchy in its order, and then any others."""
    counts = {
        "as_role": targets["role"].value_counts(),
        "as_function": targets["function"].value_counts(),
        "as_both": targets["role"][targets["role"] == targets["function"]].value_counts(),
    }
    others = sorted({*targets["role"], *targets["function"]} - {""})
    names = list(dict.fromkeys([*(label.name for label in inventory.labels), *others]))
    table = pd.DataFrame(
        {name: each.reindex(names, fill_value=0).to_numpy() for name, each in counts.items()}
    )
    table.insert(0, "parent", [inventory[name].parent if name in inventory else None for name in names])
    table.insert(0, "label", names)
    return table


def _words(targets: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for word, count in targets["word"][targets["word"] != ""].value_counts().head(LISTED_WORDS).items():
        pairs = targets[targets["word"] == word].value_counts(list(SIDES))
        rows.append((word, count, len(pairs), *pairs.index[0], pairs.iloc[0] / count))
    return pd.DataFrame(rows, columns=["word", "count", "pairs", *SIDES, "share"])


def _paragraph(summary: dict[str, Any], labels: pd.DataFrame) -> str:
    sizes = [counted(summary[f"{noun}s"], noun) for noun in ("sentence", "token") if summary[f"{noun}s"]]
    text = f"The corpus has {listed([*sizes, counted(summary['targets'], 'target')])} with a supersense."
    if not summary["pairs"]:
        return text
    role, function = (labels["label"][labels[f"as_{side}"].idxmax()].removeprefix(PREFIX) for side in SIDES)
    return (
        f"{text} They use {counted(summary['roles'], 'scene role')} and "
        f"{counted(summary['functions'], 'function')} in {counted(summary['pairs'], 'pairing')}, and role "
        f"and function are the same in {summary['role_is_function'] / summary['targets']:.1%} of targets. "
        f"The commonest role is {role}, and the commonest function is {function}."
    )
