"""What people, models and gold data say of predicates, in one shape whatever table it came from."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.columns import as_labels, as_text, first_present, match_headers, require
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.roles import predicates
from analysis.roles.predicates import NONE, PREDICATE, ROLE, SENSE, SPANS, Predicate, locate, spelled_role
from analysis.roles.predicates_from_table import SENTENCE_IDS, predicates_in
from analysis.roles.properties import FALSE, INAPPLICABLE, LOWEST_TRUE, SPR2_NAMES, TRUE
from analysis.roles.protorole_tables import applicable_in, is_spr, ratings_in, read_spr

OF_PREDICATE = ["sentence", "predicate"]
OF_ARGUMENT = [*OF_PREDICATE, "span"]
UNIT = [*OF_ARGUMENT, "question"]
STEPS = (SENSE, ROLE, PREDICATE, SPANS)
WHO = ("participant", "annotator", "rater", "model")
_EMPTY = {"span": "", "value": "", "rating": np.nan, "applicable": True, "outcome": "answered", "reply": ""}
_COLUMNS = ["who", *UNIT, *list(_EMPTY)[1:]]
_CONDITION = r" \([^()]*=[^()]*\)"
_WORDS = {TRUE: TRUE, "yes": TRUE, FALSE: FALSE, "no": FALSE, INAPPLICABLE: INAPPLICABLE}


@dataclass
class Labels:
    rows: pd.DataFrame
    """Each row says that `who` gave `value` to a `UNIT`. A property is true, false or n/a, perhaps with a
    `rating` and `applicable`. If a reply gave no answer, `value` is empty and `outcome` and `reply` say
    why."""
    gold: pd.DataFrame
    """The labels that the items came with, in the same columns as `rows`."""
    sentences: dict[str, list[str]] = field(default_factory=dict)
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each model's name and prompt settings, indexed by `who`."""
    warnings: list[str] = field(default_factory=list)
    is_judgments: bool = False
    """Whether `rows` are respondents' answers, and not only the labels of a corpus."""

    @property
    def properties(self) -> pd.DataFrame:
        return self.rows[~self.rows["question"].isin(STEPS)]

    def of(self, question: str) -> pd.DataFrame:
        return self.rows[self.rows["question"] == question]


def read_labels(table: pd.DataFrame) -> Labels:
    """Read a study's judgments, an SPR table or a table of predicates."""
    if is_spr(table) and "response" not in table:
        return _from_spr(table)
    expected = ["question", "response", "span", "applicable", *WHO, *predicates.COLUMNS, *SENTENCE_IDS]
    table = match_headers(table, expected)
    if "tokens" not in table:
        raise FlorpError(
            "This needs the judgments of a protoroles or srl block, an SPR table, or a table of predicates "
            "with a column 'tokens'.",
            code="no_role_judgments",
        )
    if "response" in table:
        return _from_judgments(table)
    items = _Items(table)
    return Labels(items.gold.replace({"who": {"gold": "labels"}}), items.gold, items.sentences)


def _in_standard_columns(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(**{name: value for name, value in _EMPTY.items() if name not in rows})[_COLUMNS]
    texts = dict.fromkeys(["who", "sentence", "span", "question", "value", "outcome", "reply"], "str")
    rows = rows.fillna(_EMPTY).astype(texts | {"predicate": int, "rating": float, "applicable": bool})
    rated = np.where(rows["applicable"], np.where(rows["rating"] >= LOWEST_TRUE, TRUE, FALSE), INAPPLICABLE)
    return rows.assign(value=rows["value"].mask(rows["rating"].notna(), rated)).reset_index(drop=True)


def _from_spr(table: pd.DataFrame) -> Labels:
    rows = read_spr(table)
    whole = rows.dropna(subset=["who", *UNIT, "rating"])
    roles = whole.dropna(subset=ROLE).drop_duplicates(OF_ARGUMENT)
    roles = roles[["who", *OF_ARGUMENT]].assign(question=ROLE, value=roles[ROLE])
    shaped, lost = _in_standard_columns(pd.concat([whole, roles])), len(rows) - len(whole)
    left_out = Message(
        "Left out {rows} with no rating.", code="unrated_left_out", severity="note", rows=counted(lost, "row")
    )
    return Labels(shaped, shaped, warnings=[left_out] if lost else [])


class _Items:
    """The distinct predicates of a table, and for each row its `sentence`, `predicate` and own `span`."""

    def __init__(self, table: pd.DataFrame) -> None:
        names = [name for name in dict.fromkeys([*predicates.COLUMNS, *SENTENCE_IDS]) if name in table]
        cells = table[names].apply(lambda each: each.map(repr) if each.dtype == object else each)
        kinds = cells.groupby(names, dropna=False, sort=False).ngroup()
        try:
            read = list(predicates_in(table.loc[~kinds.duplicated(), names]))
        except FlorpError as error:
            if "row" not in error.message.values:
                raise
            raise FlorpError(error.message.within("In {message}")) from None
        self.sentences: dict[str, list[str]] = {}
        keys, gold = [], list[tuple[object, ...]]()
        for _, own, predicate in read:
            tokens, name = list(predicate.tokens), own["sent_id"]
            # Versions of a sentence may share an id.
            name = name if name and self.sentences.get(name, tokens) == tokens else " ".join(tokens)
            self.sentences[name] = tokens
            span = str(predicate.arguments[0].span) if own.get("argument") else ""
            keys.append((name, predicate.position, span))
            gold += ((who, name, predicate.position, *rest) for who, *rest in _labels_of(predicate))
        self.keys = pd.DataFrame(keys, columns=OF_ARGUMENT).iloc[kinds].set_axis(table.index)
        self.gold = _in_standard_columns(
            pd.DataFrame(gold, columns=_COLUMNS[:8]).drop_duplicates(["who", *UNIT])
        )


def _labels_of(predicate: Predicate) -> Iterable[tuple[str, str, str, str, float | None, bool]]:
    if predicate.roleset:
        yield "gold", "", SENSE, predicate.roleset, None, True
    for each in predicate.arguments:
        if each.role:
            yield "gold", str(each.span), ROLE, each.role, None, True
        for name, ratings in each.ratings.items():
            for place, rating in enumerate(ratings, 1):
                yield f"rater {place}", str(each.span), name, "", *rating


def _from_judgments(table: pd.DataFrame) -> Labels:
    require(table, "question", "predicate")
    counts = table["question"].notna() & table["predicate"].notna()
    table = table[counts & (table["kind"].isin(["target", "filler"]) if "kind" in table else True)]
    if table.empty:
        raise FlorpError(
            "There are no judgments of predicates yet, apart from any practice.", code="no_role_judgments"
        )

    def text(name: str | None) -> pd.Series:
        return as_text(table[name]).str.strip() if name in table else pd.Series(None, table.index, "str")

    items, questions, said = _Items(table), text("question"), text("response")
    is_property, words = ~questions.isin(STEPS), said.str.lower().map(_WORDS).astype("str")
    who = first_present(table, *WHO)
    rows = items.keys.assign(
        who=as_labels(table[who]).fillna("") if who else "adjudicated",
        question=questions,
        value=said.mask(questions == ROLE, said.map(spelled_role, na_action="ignore")).mask(
            is_property, words
        ),
        rating=ratings_in(said.where(is_property & words.isna())),
        applicable=applicable_in(text("applicable")) & (words != INAPPLICABLE),
        outcome=text("model_outcome"),
        reply=text("model_reply"),
    )
    rows["span"] = _spans(text("span").fillna(rows["span"]), rows, items.sentences)
    if (lacking := (is_property | (questions == ROLE)) & (rows["span"] == "")).any():
        raise FlorpError(
            "Row {row} names no argument. Fill its 'span', as in 3..5.", code="no_span", row=lacking.idxmax()
        )
    repeats = rows.duplicated(["who", *UNIT])
    warnings = [f"Left out {counted(int(repeats.sum()), 'repeated judgment')}."] if repeats.any() else []
    settings = [name for name in table if str(name).startswith("prompt_")]
    firsts = ~rows["who"].duplicated()
    conditions = pd.DataFrame(
        {name.removeprefix("prompt_"): text(name)[firsts] for name in settings}
        | {"model": rows["who"][firsts].str.replace(_CONDITION, "", regex=True)}
        | {"setup": text("model_settings")[firsts].map(_sampling_settings, na_action="ignore")}
    ).set_axis(rows["who"][firsts])
    return Labels(
        _in_standard_columns(rows[~repeats]), items.gold, items.sentences, conditions, warnings, True
    )


def _sampling_settings(settings: str) -> str:
    """Pick out the run's settings that do not come from its task, such as the temperature."""
    return " ".join(re.findall(r'"(?:temperature|max_tokens|seed)": *[^,}]+', settings))


def _spans(typed: pd.Series, rows: pd.DataFrame, sentences: dict[str, list[str]]) -> list[str]:
    spelled: dict[tuple[str, str], str] = {}
    keys = list(zip(typed, rows["sentence"], strict=True))
    for number, (span, sentence) in zip(rows.index, keys, strict=True):
        if span and (span, sentence) not in spelled:
            try:
                spelled[span, sentence] = str(locate(span, sentences[sentence]))
            except FlorpError as error:
                raise FlorpError(error.message.within("In row {number}, {message}", number=number)) from None
    return [spelled.get(key, "") for key in keys]


def gold_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each unit its `gold`: the `truth` of its ratings, or else its commonest label (first of a tie)."""
    rows = rows.assign(question=rows["question"].replace(SPR2_NAMES))
    rated, others = rows[rows["rating"].notna()], rows[rows["rating"].isna() & (rows["value"] != "")]
    sums = rated.assign(rating=rated["rating"].where(rated["applicable"], 1)).groupby(UNIT, sort=False)
    means = sums[["rating", "applicable"]].mean()
    votes = others.groupby([*UNIT, "value"], sort=False).size().sort_values(ascending=False, kind="stable")
    truths = np.select(
        [means["applicable"] < 0.5, means["rating"] >= LOWEST_TRUE], [INAPPLICABLE, TRUE], FALSE
    )
    tables = [
        means.index.to_frame(index=False).assign(gold=truths),
        votes.index.to_frame(index=False).rename(columns={"value": "gold"}),
    ]
    gold = pd.concat(tables, ignore_index=True).drop_duplicates(UNIT).astype({"gold": "str"})
    return gold[(gold["question"] != ROLE) | (gold["gold"] != NONE)]


def gold_for(labels: Labels, context: Context) -> pd.DataFrame:
    """Take the gold labels from the table that the setting `gold` names, or else from the items."""
    if "gold" not in context.tables:
        return gold_labels(labels.gold)
    table = context.tables["gold"]
    # A study's table may come with its models' rows, and a model is not its own gold.
    if "source" in table and (is_person := table["source"] != "model").any():
        table = table[is_person]
    try:
        gold = read_labels(table)
    except FlorpError as error:
        raise FlorpError(error.message.within("In the table for 'gold': {message}")) from None
    # Where both tables have the words, those decide which sentence is which.
    ours = {tuple(tokens): name for name, tokens in labels.sentences.items()}
    renamed = {
        name: ours.get(tuple(tokens), f"{name} (gold)")
        for name, tokens in gold.sentences.items()
        if ours and labels.sentences.get(name) != tokens
    }
    return gold_labels(gold.rows.assign(sentence=[renamed.get(name, name) for name in gold.rows["sentence"]]))


def no_gold(context: Context) -> FlorpError:
    advice: str = Message("Give the items roles or ratings, or name a table: {--gold}.", code="name_gold")
    if "gold" in context.tables:
        advice = (
            "The gold table must have the same sentences or their ids, and the same predicates and spans."
        )
    return FlorpError("None of these judgments has a right answer. {advice}", code="no_gold", advice=advice)
