"""From corpora to the files of a study."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.coding.lexicon import is_in_lexicon
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from experiments.materials.items import Row, item_rows
from experiments.materials.sampling import Cell, Corpus, sample
from experiments.materials.settings import FEWEST_FOR_TRAINING, MaterialsSettings
from experiments.spec.files.examples import example_files
from experiments.spec.files.folder import STUDY_FILE
from experiments.spec.schema.study import FORMAT

EXAMPLE_CORPUS = Path(__file__).with_name("example.conllu")
EXAMPLE_VERBS = ("think", "know", "want", "say")
ENOUGH_QUESTIONS = 5
"""With at least this many memory questions, White's threshold of .8 allows one error."""

DEFINITION = """\
# Made from a corpus, with {settings.sentences} sentences for each {cell} and the seed {settings.seed}.
format: {format}
slug: "{slug}"
title: Guess the missing word
language: en
participants_per_list: 10
# With ?id=… in each person's link, a later study can turn away whoever took this one.
recruitment: {{platform: link, id_parameter: id, completion_code: THANKS}}

blocks:
  - {{name: consent, consent: consent.md}}
  - {{name: instructions, page: instructions.md}}
  - name: main
    task: hsp
    options:
      text: "{{sentence}}"
      placeholder: "{{placeholder}}"
      answer: true_word
      memory: memory_options
    items: items.csv
    # A list has each {cell} once real and once nonce, and never both versions of a sentence.
    lists: {{design: given, column: list}}
"""
VALIDATION = """
validation:
  - {{rule: checks, question: memory, min_accuracy: {bar}}}
"""


@dataclass(frozen=True)
class Materials:
    files: dict[str, bytes]
    cells: list[Cell]
    summary: str
    warnings: list[str]


def make_materials(corpora: Sequence[Corpus], settings: MaterialsSettings, slug: str) -> Materials:
    cells = sample(corpora, settings)
    require_english([word.text for cell in cells for use in cell.drawn for word in use.words])
    rows = item_rows(cells, settings)
    cell = "verb and context" if cells[0].context else "verb"
    definition = DEFINITION.format(settings=settings, cell=cell, format=FORMAT, slug=slug)
    asked = Counter(row["list"] for row in rows if row["memory_options"])
    fewest = min(asked[place + 1] for place in range(settings.sentences))
    if fewest:
        definition += VALIDATION.format(bar=0.8 if fewest >= ENOUGH_QUESTIONS else 0.5)
    pages = example_files("hsp")
    files = {
        STUDY_FILE: definition.encode(),
        "items.csv": items_csv(rows),
        "consent.md": pages["consent.md"],
        "instructions.md": pages["instructions.md"].replace(b"florp", settings.placeholder.encode()),
    }
    summary = (
        f"{counted(len(rows) // 2, 'sentence')}, each in a real and a nonce version, on "
        f"{counted(settings.sentences, 'list')} of {2 * len(cells):,}"
    )
    return Materials(files, cells, summary, _warnings(rows, fewest) + _too_few_for_the_chain(settings))


def _too_few_for_the_chain(settings: MaterialsSettings) -> list[str]:
    if settings.sentences >= FEWEST_FOR_TRAINING:
        return []
    warning = Message(
        "With {sentences} sentences for each verb, this study cannot lead to a spatial study, whose training "
        "sets take {--sentences:{fewest}} or more.",
        code="too_few_for_training",
        sentences=settings.sentences,
        fewest=FEWEST_FOR_TRAINING,
    )
    return [warning]


def require_english(tokens: Sequence[str]) -> None:
    words = [token for token in tokens if token.isalpha()]
    if 2 * sum(map(is_in_lexicon, words)) < len(words):
        raise FlorpError(
            "Most words of these sentences are not English, which materials have to be.", code="not_english"
        )


def items_csv(rows: Sequence[Row]) -> bytes:
    table = io.StringIO()
    writer = csv.DictWriter(table, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    # The byte-order mark tells Excel that this is UTF-8.
    return table.getvalue().encode("utf-8" if table.getvalue().isascii() else "utf-8-sig")


def _warnings(rows: Sequence[Row], fewest_questions: int) -> list[str]:
    pairs = zip(rows[::2], rows[1::2], strict=True)
    same = [real for real, nonce in pairs if real["sentence"] == nonce["sentence"]]
    warnings = []
    if same:
        warnings.append(
            f"The real and nonce versions are the same for {counted(len(same), 'sentence')} with no content "
            f"word but the verb, such as '{same[0]['sentence']}'"
        )
    if not fewest_questions:
        warnings.append("Some lists have no word to ask a memory question about, so no rule checks memory.")
    return warnings
