"""A norming study's sentences as training sentences: the nonce verb in the blank, and a memory question."""

import os
import random
import re
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from analysis.coding.lexicon import is_familiar
from analysis.errors import FlorpError
from analysis.language_models.requests import BLANK
from analysis.prose import capitalised
from experiments.task_types.hsp import Hsp
from experiments.task_types.memory_questions import plain
from experiments.task_types.templates import columns_in, fill

WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,}(?![\w'’-])")
FOILS = 4
USUAL_COLUMNS = ("sentence", "sentence_id", "placeholder", "true_word", "memory_options")


class Sentences(NamedTuple):
    nonce: str
    table: pd.DataFrame
    """For each item, its `sentence` and `memory_options`."""


def usual_task(items: pd.DataFrame) -> Hsp:
    """Assume the columns that `florp materials` writes. This is for a table with no study file."""
    named = {"placeholder": ("placeholder", "{placeholder}"), "answer": ("true_word", "true_word")}
    named["memory"] = ("memory_options", "memory_options")
    options = {option: value for option, (column, value) in named.items() if column in items}
    return Hsp.model_validate({"text": "{sentence}", **options})


def training_sentences(items: pd.DataFrame, task: Hsp, conditions: list[str]) -> Sentences:
    # The judgments table prefixes `item_` to an item's column whose name it needs itself.
    cells = [
        {name.removeprefix("item_"): cell for name, cell in row.items()} | row
        for row in items.astype("str").fillna("").to_dict("records")
    ]
    if missing := [name for name in columns_in(task.text) if name not in cells[0]]:
        raise FlorpError(
            "The table has no column '{missing}', or it differs among the rows of one item.",
            code="no_column",
            missing=missing[0],
        )
    placeholders = [fill(task.placeholder, row).strip() or "florp" for row in cells]
    sentences = pd.Series(
        [
            _filled(fill(task.text, row), word, row["item"])
            for row, word in zip(cells, placeholders, strict=True)
        ],
        items.index,
    )
    true_words = [task.answer_key(row) for row in cells]
    telling = {plain(word) for word in (*placeholders, *true_words, *items["verb"])}
    condition = items[conditions].agg("/".join, axis="columns") if conditions else pd.Series("", items.index)
    pools = {name: _words(" ".join(texts), telling) for name, texts in sentences.groupby(condition)}
    questions = []
    for row, sentence, name in zip(cells, sentences, condition, strict=True):
        options = task.memory_options(row)
        if not options or not telling.isdisjoint(map(plain, options)) or any(task.item_warnings(row)):
            options = _memory_question(sentence, pools[name], telling)
        questions.append("|".join(options))
    nonce = _bare_form(placeholders, true_words, list(items["verb"]))
    return Sentences(nonce, pd.DataFrame({"sentence": sentences, "memory_options": questions}))


def _filled(sentence: str, word: str, item: str) -> str:
    if len(blanks := list(BLANK.finditer(sentence))) != 1:
        raise FlorpError(
            "The sentence of item {item} needs ___ once, for the nonce verb.", code="no_blank", item=item
        )
    before, after = sentence[: blanks[0].start()], sentence[blanks[0].end() :]
    begins = not re.search(r"\w", before) and not sentence.islower()
    return before + (capitalised(word) if begins or not before else word) + after


def _bare_form(placeholders: list[str], true_words: list[str], verbs: list[str]) -> str:
    """Find the nonce verb's bare form: the placeholder of an uninflected verb, or the common prefix."""
    forms = [word.lower() for word in placeholders]
    bare = [form for form, word, verb in zip(forms, true_words, verbs, strict=True) if plain(word) == verb]
    nonce = min(bare, key=len) if bare else os.path.commonprefix(forms)  # noqa: RUF071
    if not nonce or any(form[:2] != nonce[:2] for form in forms):
        raise FlorpError(
            "The placeholders are not all forms of one made-up verb, so nobody could learn it.",
            code="mixed_placeholders",
        )
    return nonce


def _words(text: str, telling: Collection[str]) -> list[str]:
    """List the text's lower-case words. A capital would make an option stand out."""
    return sorted(
        {word for word in WORD.findall(text) if word == word.lower() and plain(word) not in telling}
    )


def _memory_question(sentence: str, pool: list[str], telling: Collection[str]) -> list[str]:
    """Choose one of the sentence's longest words, and foils of similar length from the same condition.

    The foils are real words only if the right option is, so that it does not stand out.
    """
    chance, text = random.Random(sentence), plain(sentence)
    own, foils = _words(sentence, telling), [word for word in pool if plain(word) not in text]
    if not own or not foils:
        return []
    right = chance.choice(sorted(own, key=len)[-2:])
    chance.shuffle(foils)
    is_real = is_familiar(right)
    foils.sort(key=lambda word: (is_familiar(word) != is_real, abs(len(word) - len(right)) // 2))
    return [right, *foils[:FOILS]]
