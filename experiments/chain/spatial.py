"""The chain's third study: people learn a nonce verb, then rate it against known verbs."""

from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from analysis.base import Context
from analysis.columns import as_labels, as_numbers, require
from analysis.errors import FlorpError
from analysis.hsp.settings import NORMING_FACTORS, ChainSettings, NormingSettings
from analysis.hsp.shared_columns import NO_LEVEL, shown, words
from analysis.hsp.similarity import read_similarities
from analysis.messages import Message
from analysis.prose import counted
from analysis.runner import run_analysis
from experiments.chain.comparisons import comparisons, known_pairs
from experiments.chain.earlier import Earlier, is_simulated, require_answers, require_ratings
from experiments.chain.sentences import USUAL_COLUMNS, training_sentences, usual_task
from experiments.chain.training import SCORE, training_sets
from experiments.chain.writing import PROMPT, SCALE, NextStudy, assemble, frame_csv, page
from experiments.task_types.hsp import Hsp

PEOPLE_PER_LIST = 15
LEAST_RECALL = 0.6


class Scored(NamedTuple):
    items: pd.DataFrame
    factors: list[str]
    block: str | None = None


def spatial_study(
    norming: Earlier, similarity: Earlier | None, known: Earlier | None, slug: str, *, verb: str | None = None
) -> NextStudy:
    """`known` holds ratings among known verbs. Without it, the similarity study's ratings are used."""
    notes, expected = list[str](), [*NormingSettings(verb=verb).columns(), *USUAL_COLUMNS, SCORE]
    answers = norming.rows(expected, notes)
    rated = _ratings(similarity, "similarity", expected, notes)
    compared = _ratings(known, "known", expected, notes) if known else rated
    if "response" not in answers and SCORE in answers:
        items, factors, block = _already_scored(answers, verb, notes)
    else:
        items, factors, block = _score(answers, norming, rated, verb, notes)
    if compared is None:
        raise FlorpError(
            "Name the similarity ratings, from which the known verbs are chosen.",
            code="no_similarity_ratings",
        )
    similarities = read_similarities(compared, ChainSettings(), notes)

    nonce, sentences = training_sentences(items, _task_of(norming, block, items), factors)
    # An earlier spatial study's ratings include the nonce verb, which is not a known verb.
    is_known = (similarities.ratings[["first", "second"]] != nonce).all(axis="columns")
    similarities = replace(similarities, ratings=similarities.ratings[is_known])
    same_sentence = items["sentence_id" if "sentence_id" in items else "item"].fillna(items["item"])
    items = items[["item", "verb", *factors, SCORE]].join(sentences)
    items = items.assign(norming_item=items["item"], item=items["verb"] + "/" + same_sentence)
    conditions = ["verb", *factors, "informativity", "training_size"]
    novel = comparisons(similarities, sorted(set(items["verb"])), notes)
    training = training_sets(items[items["verb"].isin(novel["verb"])], ["verb", *factors], notes)
    lists = training[["list", *conditions]].drop_duplicates()
    verbs = list(lists["verb"].unique())
    pairs = known_pairs(similarities)
    files = {
        "training.csv": frame_csv(training[["list", "item", *conditions, *sentences, "norming_item", SCORE]]),
        "novel.csv": _pairs_csv(lists.merge(novel, on="verb").assign(verb1=nonce, pair_type="novel")),
        "known.csv": _pairs_csv(lists.merge(pairs, how="cross").assign(pair_type="known")),
        **{
            f"{name}.md": page(f"{name}.md").replace(b"NONCE", nonce.encode())
            for name in ("training", "novel", "known")
        },
    }
    definition = _definition(slug, conditions, len(verbs), norming)
    if norming.spec and "person" not in norming.spec.recruitment.parameters():
        template = (
            "'{slug}' keeps no ids, so its participants cannot be turned away from this study, although they "
            "have seen its sentences. Recruit from other people."
        )
        notes.append(Message(template, code="no_ids_to_exclude", slug=norming.spec.slug))
    simulated = is_simulated(*(table for table in (answers, rated, compared) if table is not None))
    design = assemble(norming, definition, files, notes, simulated=simulated)
    summary = (
        f"{counted(len(lists), 'training set')} for {counted(len(verbs), 'true verb')}, with "
        f"{PEOPLE_PER_LIST} people each, who learn '{nonce}'."
    )
    return NextStudy(design, summary, list(dict.fromkeys(notes)))


def _ratings(source: Earlier | None, name: str, expected: list[str], notes: list[str]) -> pd.DataFrame | None:
    own, about = list[str](), f"In the {name} ratings:"
    try:
        rows = source.rows(expected, own) if source else None
        if rows is not None:
            require_ratings(rows)
    except FlorpError as error:
        raise FlorpError(error.message.within("{about} {message}", about=about)) from None
    notes += [f"{about} {note}" for note in own]
    return rows


def _score(
    answers: pd.DataFrame, norming: Earlier, rated: pd.DataFrame | None, verb: str | None, notes: list[str]
) -> Scored:
    if rated is None:
        raise FlorpError(
            "Name the similarity ratings, which say how informative each sentence was.",
            code="no_similarity_ratings",
        )
    require_answers(answers)
    result = run_analysis(
        "informativity",
        answers,
        {"similarity": "ratings", **({"verb": verb} if verb else {})},
        selection=norming.selection,
        context=Context(study=norming.design),
        open_table=lambda setting, named: rated,
    )
    summary = result.summary
    if summary["uncoded"]:
        raise FlorpError(
            "There is no coding yet for {answers}, so the sentences would seem more informative than they "
            "are. Code them first.",
            code="uncoded_answers",
            answers=counted(summary["uncoded"], "answer"),
        )
    if summary["unrated"]:
        fate = "score as the rated wrong verbs do. Code any that is no verb as a nonverb, for a score of 0"
        fate = "count as nonverbs" if result.settings["unrated"] == "zero" else fate
        notes.append(
            f"Answers with no similarity rating ({summary['unrated']:,} of {summary['n']:,}) {fate}."
        )
    items = result.tables["items"]
    factors = [shown(name) for name in result.settings["factors"]]
    return Scored(items[items["verb"] != NO_LEVEL], factors, result.settings["block"])


def _already_scored(table: pd.DataFrame, verb: str | None, notes: list[str]) -> Scored:
    """Read a table of items that the analysis `informativity` has scored."""
    require(table, "item", verb or "verb")
    factors = [name for name in NORMING_FACTORS if name in table and table[name].nunique() > 1]
    items = table.apply(as_labels).fillna(dict.fromkeys(factors, NO_LEVEL))
    items = items.assign(verb=words(table[verb or "verb"]), **{SCORE: as_numbers(table[SCORE], notes)})
    if len(unnamed := items.index[items[["item", "verb"]].isna().any(axis="columns")]):
        raise FlorpError(
            "Row {unnamed} has no item or no verb. Fill it, or delete the row.",
            code="empty_cell",
            unnamed=unnamed[0],
        )
    if len(again := items["item"][items.duplicated(["item", "verb", *factors])]):
        raise FlorpError(
            "Item {again} has several rows in one condition. Keep one.",
            code="item_twice",
            again=again.iloc[0],
        )
    return Scored(items, factors)


def _task_of(norming: Earlier, block: str | None, items: pd.DataFrame) -> Hsp:
    for each in norming.spec.task_blocks if norming.spec else []:
        if isinstance(each.task_type, Hsp) and block in (None, each.name):
            return each.task_type
    return usual_task(items)


def _pairs_csv(pairs: pd.DataFrame) -> bytes:
    # Lists of one true verb share their items, and so nobody is given two of them.
    pairs.insert(1, "item", pairs["verb"] + ": " + pairs["verb1"] + "/" + pairs["verb2"])
    last = ["pair_type", "verb1", "verb2", "true_similarity"]
    pairs = pairs[[*pairs.columns.drop(last), *last]].round({"true_similarity": 4})
    return frame_csv(pairs, ["verb1", "verb2"])


def _definition(slug: str, conditions: list[str], verbs: int, norming: Earlier) -> dict[str, Any]:
    def phase(name: str, task: str, options: dict[str, Any], **lists: Any) -> list[dict[str, Any]]:
        given = {"design": "given", "column": "list", "item": "item", **lists}
        trials = {"name": name, "task": task, "options": options, "items": f"{name}.csv", "lists": given}
        return [{"name": f"before {name}", "page": f"{name}.md"}, trials]

    reading = {"text": "{sentence}", "memory": "memory_options"}
    rating = {"text": "{verb1} – {verb2}", "prompt": PROMPT, **SCALE}
    recruitment: dict[str, Any] = {"platform": "link", "id_parameter": "id", "lists_per_person": verbs}
    if norming.spec:
        recruitment["exclude_studies"] = [norming.spec.slug]
    return {
        "slug": slug,
        "title": "Learning a new verb",
        "participants_per_list": PEOPLE_PER_LIST,
        "recruitment": recruitment,
        "blocks": [
            *phase("training", "reading", reading, factors=conditions[1:]),
            *phase("novel", "likert", rating),
            *phase("known", "likert", rating),
        ],
        "validation": [{"rule": "checks", "question": "memory", "min_accuracy": LEAST_RECALL}],
        "analyses": [{"analysis": "spatial", "factors": conditions[1:]}],
    }
