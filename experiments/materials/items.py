"""The item table: each sentence in its real and its nonce version, on lists, with memory questions."""

import random
from collections.abc import Sequence

from analysis.formats.conllu import verb_frames
from experiments.materials.inflection import VERB_FORMS, inflect, verb_forms
from experiments.materials.memory import MemoryQuestions
from experiments.materials.nonce import nonce_sentence
from experiments.materials.nonwords import Stems
from experiments.materials.sampling import Cell
from experiments.materials.settings import MaterialsSettings
from experiments.materials.words import length

Row = dict[str, str | int]


def item_rows(cells: Sequence[Cell], settings: MaterialsSettings) -> list[Row]:
    """A list has one real sentence from each cell, and the nonce version of another."""
    uses = [use for cell in cells for use in cell.drawn]
    real_words = {word.text.lower() for use in uses for word in use.words}
    stems = Stems(random.Random(f"{settings.seed} nonce"), real_words | verb_forms(settings.placeholder))
    rng = random.Random(f"{settings.seed} lists")
    memory = _memory_options(cells, MemoryQuestions(uses, settings.verbs, rng), rng)
    is_parsed = any(verb_frames.frame_of(use.sentence, use.verb.token) for use in uses)
    rows: list[Row] = []
    for number, cell in enumerate(cells):
        shift = rng.randrange(1, settings.sentences)
        for place, use in enumerate(cell.drawn):
            frame = verb_frames.frame_of(use.sentence, use.verb.token)
            for lexical, text, options, list_ in (
                (
                    "real",
                    use.blanked(word.text for word in use.words),
                    memory.get((number, place), []),
                    place,
                ),
                ("nonce", nonce_sentence(use, stems), [], (place + shift) % settings.sentences),
            ):
                rows.append(
                    {
                        "item": len(rows) + 1,
                        "sentence_id": len(rows) // 2 + 1,
                        "verb": cell.verb,
                        **({"context": cell.context} if cell.context else {}),
                        "lexical": lexical,
                        "sentence": text,
                        "placeholder": inflect(settings.placeholder, use.verb.tag),
                        "true_word": use.verb.text.lower(),
                        "memory_options": "|".join(options),
                        "list": list_ + 1,
                        "length": length(use.words),
                        "inflection": VERB_FORMS[use.verb.tag],
                        **{column: frame.get(column, "") for column in verb_frames.COLUMNS if is_parsed},
                        "origin": f"{use.file}:{use.sentence.line}".lstrip("=+-@"),
                    }
                )
    return rows


def _memory_options(
    cells: Sequence[Cell], questions: MemoryQuestions, rng: random.Random
) -> dict[tuple[int, int], list[str]]:
    """Choose options, by cell and list, for half of each list's real sentences. The cells take turns."""
    options: dict[tuple[int, int], list[str]] = {}
    asked = [0] * len(cells)
    for place in range(len(cells[0].drawn)):
        wanted = (len(cells) + 1) // 2
        for number in sorted(range(len(cells)), key=lambda number: (asked[number], rng.random())):
            if wanted and (words := questions.options(cells[number].drawn[place])):
                options[number, place] = words
                asked[number] += 1
                wanted -= 1
    return options
