"""Warnings about valid tables whose layout would keep some stimuli from being shown."""

from collections.abc import Iterator

from analysis.messages import Message
from experiments.spec.build.design import Design
from experiments.spec.build.reshaping import ROWS_COMPARED, are_versions
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.guesses import Table


def table_warnings(design: Design) -> Iterator[Message]:
    for made in design.blocks:
        for kind, table in made.tables.items():
            if not table.word_columns and (source := made.block.table(kind)):
                yield from _warnings(source.file, made.block, table.frame.head(ROWS_COMPARED).to_dict("list"))


def _warnings(name: str, block: TaskBlock, table: Table) -> Iterator[Message]:
    shown = [column for column in block.columns() if column in table]
    if header := next(filter(_is_a_sentence, shown), None):
        yield Message(
            "{file} has the header '{header}', which nobody will be shown. If that is a stimulus, put a row "
            "of headers above it.",
            code="stimulus_as_header",
            file=name,
            header=header,
        )
    is_rating = block.task_type.scale().level != "nominal" and not block.task_type.annotates
    if is_rating and len(shown) == 1 and not block.lists.all_factors:
        unused = (each for each in table if each not in block.all_columns())
        if other := next((each for each in unused if are_versions(table[shown[0]], table[each])), None):
            yield Message(
                "Participants see only '{shown}' of {file}, and never '{other}'. If these are conditions, "
                "reshape the table with {key wide}.",
                code="conditions_unseen",
                shown=shown[0],
                file=name,
                other=other,
            )


def _is_a_sentence(text: str) -> bool:
    return len(text.split()) >= (3 if text.endswith((".", "?", "!")) else 5)
