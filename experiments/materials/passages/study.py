"""From corpora to a study in which people choose among competing verbs (Masis and Anderson 2021, 3.2)."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from analysis.coding.lexicon import verb_lemmas
from analysis.errors import FlorpError
from analysis.prose import counted, listed
from experiments.lists.settings import MAX_LISTS
from experiments.materials.inflection import VERB_FORMS
from experiments.materials.items import Row
from experiments.materials.passages.finding import Finds, Passage, draw_passages
from experiments.materials.passages.settings import PassageSettings
from experiments.materials.sampling import MOST_NAMED, Corpus
from experiments.materials.study import items_csv, require_english
from experiments.spec.files.examples import example_files
from experiments.spec.files.folder import STUDY_FILE
from experiments.spec.schema.study import FORMAT

MOST_FORM_COLUMNS = 10
DEFINITION = """\
# Made from a corpus, with up to {settings.passages} passages for each verb and the seed {settings.seed}.
format: {format}
slug: "{slug}"
title: The missing word
language: en
participants_per_list: 10
recruitment: {{platform: link, completion_code: THANKS}}

blocks:
  - {{name: consent, consent: consent.md}}
  - {{name: instructions, page: instructions.md}}
  - name: main
    task: forced_choice
    options: {{text: "{{passage}}", choices: [{choices}], answer: target}}
    items: items.csv
    lists: {{design: split, count: {lists}, balance: [lemma]}}

analyses:
  - {{analysis: human_vs_model, by: [lemma]}}
"""


class Passages(NamedTuple):
    files: dict[str, bytes]
    finds: dict[str, Finds]
    summary: str
    warnings: list[str]


def make_passages(corpora: Sequence[Corpus], settings: PassageSettings, slug: str) -> Passages:
    warnings = _verb_warnings(settings)
    finds = draw_passages(corpora, settings)
    shortfalls = [
        _shortfall(lemma, own) for lemma, own in finds.items() if len(own.drawn) < settings.passages
    ]
    passages = [each for own in finds.values() for each in sorted(own.drawn, key=lambda each: each.sentence)]
    if not passages:
        lines = [
            "There is no passage to use.",
            *shortfalls[:MOST_NAMED],
            "Use a larger corpus, or other verbs.",
        ]
        raise FlorpError("\n".join(lines))
    require_english([word for each in passages[:1000] for word in each.text.split()])
    if (lists := ceil(len(passages) / settings.per_list)) > MAX_LISTS:
        raise FlorpError(
            "That makes {lists:,} lists, and the limit is {max_lists:,}. Put more on each.",
            code="too_many_lists",
            lists=lists,
            max_lists=MAX_LISTS,
        )
    warnings += shortfalls[:MOST_NAMED]
    if len(shortfalls) > MOST_NAMED:
        warnings.append(f"{counted(len(shortfalls) - MOST_NAMED, 'more verb')} fell short too.")
    widest = max(len(settings.competitors[each.lemma]) for each in passages)
    columns = ["competitor", *(f"competitor_{number}" for number in range(2, widest + 1))]
    choices = ", ".join(["target", *columns])
    definition = DEFINITION.format(settings=settings, format=FORMAT, slug=slug, choices=choices, lists=lists)
    pages = example_files("forced_choice")
    files = {
        STUDY_FILE: definition.encode(),
        "items.csv": items_csv(_rows(passages, columns, settings)),
        "consent.md": pages["consent.md"],
        "instructions.md": pages["instructions.md"].replace(b"Each sentence", b"Each passage"),
    }
    return Passages(
        files, finds, f"{counted(len(passages), 'passage')} on {counted(lists, 'list')}", warnings
    )


def _rows(passages: list[Passage], columns: list[str], settings: PassageSettings) -> list[Row]:
    has_contexts = len({each.context for each in passages}) > 1
    every = list(settings.competitors) if len(settings.competitors) <= MOST_FORM_COLUMNS else []
    rows: list[Row] = []
    for number, each in enumerate(passages, 1):
        others = [each.form_of(lemma, settings) for lemma in settings.competitors[each.lemma]]
        rows.append(
            {
                "item": f"{each.lemma}-{number}",
                "passage": each.text,
                "target": each.target,
                **dict.fromkeys(columns, ""),
                **dict(zip(columns, others, strict=False)),
                "lemma": each.lemma,
                "inflection": VERB_FORMS[each.tag],
                **({"context": each.context} if has_contexts else {}),
                **{f"form_{lemma}": each.form_of(lemma, settings) for lemma in every},
                "origin": each.origin,
            }
        )
    return rows


def _verb_warnings(settings: PassageSettings) -> list[str]:
    doubts = []
    for lemma, forms in settings.conjugations.items():
        if lemma in settings.spelt_out or lemma in (bare := verb_lemmas(lemma)):
            continue
        if bare:
            raise FlorpError(
                "Name '{lemma}' by its bare form, '{bare}'.",
                code="inflected_lemma",
                lemma=lemma,
                bare=bare[0],
            )
        doubts.append(
            f"The dictionary has no verb '{lemma}'. Its forms were taken to be "
            f"{listed(list(dict.fromkeys(spellings[0] for spellings in forms.values())))}."
        )
    return doubts


def _shortfall(lemma: str, own: Finds) -> str:
    reasons = [f"{count:,} {why}" for why, count in own.passed_over.most_common()]
    besides = f", besides {listed(reasons)}" if reasons else ""
    return f"'{lemma}' has {counted(len(own.drawn), 'passage')}{besides}."
