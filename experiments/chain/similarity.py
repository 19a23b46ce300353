"""The chain's second study: ratings of each true verb against each verb that people offered for it."""

import pandas as pd

from analysis.base import Context
from analysis.coding.lexicon import is_english, verb_lemmas
from analysis.errors import FlorpError
from analysis.hsp.answers import Answers, read_answers
from analysis.hsp.settings import NormingSettings
from analysis.hsp.shared_columns import NO_LEVEL
from analysis.prose import counted, listed
from experiments.chain.comparisons import FEWEST_COMPARISONS
from experiments.chain.earlier import Earlier, is_simulated, require_answers
from experiments.chain.writing import PROMPT, SCALE, NextStudy, assemble, frame_csv, page

PAIRS_PER_LIST, RATERS = 60, 5


def similarity_study(norming: Earlier, slug: str, *, verb: str | None = None) -> NextStudy:
    settings, notes = NormingSettings(verb=verb), list[str]()
    rows = norming.rows(settings.columns(), notes)
    require_answers(rows)
    answers = read_answers(rows, settings, Context(study=norming.design), notes)
    pairs = offered_pairs(answers)
    if answers.nonverbs_from == "lemmas":
        notes.append("No column 'nonverb' marks nonverbs, so every word with a lemma counts as a verb.")
    if not norming.spec or is_english(norming.spec.language):
        notes += _doubtful_verbs(pairs)
    notes += _too_few_pairs(pairs, answers)
    notes.append("The second verbs began as participants' answers. Read them before anyone else does.")
    lists = max(1, round(len(pairs) / PAIRS_PER_LIST))
    ratings = {
        "name": "ratings",
        "task": "likert",
        "options": {"text": "{verb} – {response_lemma}", "prompt": PROMPT, **SCALE},
        "items": "pairs.csv",
        "lists": {"design": "split", "count": lists, "balance": ["verb"]},
    }
    definition = {
        "slug": slug,
        "title": "How alike are these verbs?",
        "participants_per_list": RATERS,
        "blocks": [{"name": "instructions", "page": "similarity.md"}, ratings],
        "validation": [{"rule": "same_answer"}],
    }
    files = {"pairs.csv": frame_csv(pairs, ["response_lemma"]), "similarity.md": page("similarity.md")}
    design = assemble(norming, definition, files, notes, simulated=is_simulated(rows))
    summary = (
        f"{counted(len(pairs), 'pair')} for {counted(pairs['verb'].nunique(), 'true verb')}, on "
        f"{counted(lists, 'list')} with {RATERS} raters each."
    )
    return NextStudy(design, summary, notes)


def offered_pairs(answers: Answers) -> pd.DataFrame:
    """Return a row for each true `verb` and each other verb offered for it, with `times_offered`."""
    frame = answers.frame[answers.frame["verb"] != NO_LEVEL]
    if frame.empty:
        raise FlorpError(
            "The items do not say what their true verbs are. Give them a column `verb` of lemmas.",
            code="no_verb_column",
        )
    wrong = frame[frame["lemma"] != frame["verb"]]
    if len(uncoded := wrong.loc[~wrong["coded"], "word"].value_counts()):
        examples = listed([f"'{word:.40}'" for word in uncoded.index[:3]])
        raise FlorpError(
            "There is no coding yet for {answers}, such as {examples}. Code them first, so that each verb "
            "is rated once and by its lemma.",
            code="uncoded_answers",
            answers=counted(len(uncoded), "distinct wrong answer"),
            examples=examples,
        )
    verbs = wrong[wrong["nonverb"] == 0].dropna(subset="lemma")
    if verbs.empty:
        raise FlorpError(
            "Nobody offered a verb but the true one, so there is nothing to rate.", code="nothing_to_rate"
        )
    pairs = verbs.groupby(["verb", "lemma"]).size().reset_index(name="times_offered")
    pairs.insert(0, "item", pairs["verb"] + "/" + pairs["lemma"])
    return pairs.rename(columns={"lemma": "response_lemma"})


def _doubtful_verbs(pairs: pd.DataFrame) -> list[str]:
    """Warn of lemmas that are not verbs. Imported codings often mark no nonverbs."""
    offered = pairs.groupby("response_lemma")["times_offered"].sum()
    doubtful = offered[[not verb_lemmas(lemma) for lemma in offered.index]]
    if doubtful.empty:
        return []
    examples = listed([f"'{lemma:.40}'" for lemma in doubtful.nlargest(5).index])
    return [
        f"The English dictionary has no verb for {counted(len(doubtful), 'lemma')} to be rated, such as "
        f"{examples}. Code any that is no verb as a nonverb, and make this study again."
    ]


def _too_few_pairs(pairs: pd.DataFrame, answers: Answers) -> list[str]:
    """Warn of verbs with too few pairs now, before anyone is paid to rate them."""
    flipped = pd.DataFrame({"verb": pairs["response_lemma"], "response_lemma": pairs["verb"]})
    both = pd.concat([pairs[["verb", "response_lemma"]], flipped]).drop_duplicates()
    partners = both["verb"].value_counts()
    verbs = sorted(set(answers.frame["verb"]) - {NO_LEVEL})
    few = [f"'{verb}'" for verb in verbs if partners.get(verb, 0) < FEWEST_COMPARISONS]
    if not few:
        return []
    return [
        f"These pairs compare {listed(few)} with fewer than {FEWEST_COMPARISONS} other verbs, which is too "
        "few for the spatial study. Add pairs, or have other ratings from which to choose its known verbs."
    ]
