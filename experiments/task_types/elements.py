"""The columns of a task that gives a row for each option or chunk."""

from analysis.formats.writers import Column
from experiments.task_types.base import BadResponse, Cells

ELEMENT = Column("element", "integer", meaning="The number of the option or chunk, from 1.")
ELEMENT_TEXT = Column("element_text", "text", meaning="The text of the option or chunk.")
REGION = Column("region", "text", meaning="The name of the chunk's region, if it is in one.")


def element_in(row: Cells, texts: list[str]) -> int:
    """The offset of the option or chunk that an imported row is about. An empty text stands for none."""
    number, text = (
        row.get(ELEMENT.name, "").strip().removesuffix(".0"),
        row.get(ELEMENT_TEXT.name, "").strip(),
    )
    if not number and text and texts.count(text) == 1:
        return texts.index(text)
    if not (
        number.isdecimal() and len(number) < 9 and 1 <= int(number) <= len(texts) and texts[int(number) - 1]
    ):
        raise BadResponse("'element' is a number from 1 to {count}", code="no_such_element", count=len(texts))
    # A CSV export may put an apostrophe before the text.
    if text and texts[int(number) - 1] not in (text, text.removeprefix("'")):
        raise BadResponse(
            "element {number} is '{ours}' in the study, and '{theirs:.40}' here",
            code="other_element",
            number=number,
            ours=texts[int(number) - 1],
            theirs=text,
        )
    return int(number) - 1
