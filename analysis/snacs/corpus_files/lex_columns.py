"""Lexical units in the nine further columns of CoNLL-U-Lex, and in its `mwe` comment."""

from collections.abc import Sequence
from itertools import pairwise

from analysis.formats.conllu.lex import OF_NOUN_OR_VERB
from analysis.formats.conllu.sentences import LEX_COLUMNS, Token
from analysis.snacs.units import ADPOSITIONAL, Unit, Units

NO_LABEL = ("", *OF_NOUN_OR_VERB)


def read_columns(rows: Sequence[tuple[str, ...]], *, every_word: bool = True) -> Units:
    """Read each word's cells, in LEX_COLUMNS order. `every_word=False` skips plain words, for speed."""
    units, strong, weak = Units(), dict[str, list[int]](), dict[str, list[int]]()
    for number, cells in enumerate(rows, 1):
        if cells[0]:
            strong.setdefault(cells[0].partition(":")[0], []).append(number)
        elif (
            cells[4]
            or cells[3][:2] not in NO_LABEL
            or cells[1] in ADPOSITIONAL
            or (every_word and any(cells[1:4]))
        ):
            units.strong.append(Unit((number,), *cells[1:5]))
        if cells[5]:
            weak.setdefault(cells[5].partition(":")[0], []).append(number)
    for tokens in strong.values():
        # Some corpora of postpositions label a unit's last word.
        labelled = next((token for token in tokens if rows[token - 1][3]), tokens[0])
        units.strong.append(Unit(tuple(tokens), *rows[labelled - 1][1:5]))
    units.weak = [Unit(tuple(tokens), *rows[tokens[0] - 1][6:8]) for tokens in weak.values() if tokens[1:]]
    return units


def write_columns(units: Units, length: int) -> list[dict[str, str]]:
    rows = [dict.fromkeys(LEX_COLUMNS, "") for _ in range(length)]
    for unit in units.strong:
        rows[unit.tokens[0] - 1].update(
            LEXCAT=unit.category, LEXLEMMA=unit.lemma, SS=unit.role, SS2=unit.function
        )
    for unit in units.weak:
        rows[unit.tokens[0] - 1].update(WCAT=unit.category, WLEMMA=unit.lemma)
    for group, (_, column, tokens) in enumerate(groups(units), 1):
        for position, token in enumerate(tokens, 1):
            rows[token - 1][column] = f"{group}:{position}"
    for row, tag in zip(rows, _tags(units, length), strict=True):
        labels = "|".join(dict.fromkeys(filter(None, (row["SS"], row["SS2"]))))
        row["LEXTAG"] = "-".join(filter(None, (tag, row["LEXCAT"], labels)))
    return rows


def groups(units: Units) -> list[tuple[int, str, tuple[int, ...]]]:
    """The multiword units in the order of their numbers: by first word, and strong before weak."""
    kinds = (("SMWE", units.strong), ("WMWE", units.weak))
    return sorted(
        (unit.tokens[0], column, unit.tokens) for column, kind in kinds for unit in kind if unit.tokens[1:]
    )


def marked_up(units: Units, words: Sequence[Token]) -> str:
    """Write the sentence with its multiword units marked, as in `took_ it _out~of town`."""
    before, after = [" "] * len(words), [""] * len(words)
    for token, (earlier, mark) in _links(units).items():
        if earlier == token - 1:
            before[token - 1] = mark
        else:
            after[earlier - 1], before[token - 1] = mark, f" {mark}"
    return "".join(f"{a}{word.form}{b}" for a, word, b in zip(before, words, after, strict=True))[1:]


def _links(units: Units) -> dict[int, tuple[int, str]]:
    """For each word that continues a unit, give the unit's previous word, and _ if strong or ~ if weak."""
    kinds = (("~", units.weak), ("_", units.strong))
    return {b: (a, mark) for mark, kind in kinds for unit in kind for a, b in pairwise(unit.tokens)}


def _tags(units: Units, length: int) -> list[str]:
    """B begins a unit, I continues it, O is outside, and small letters stand in another unit's gap."""
    links = _links(units)
    continued = {earlier for earlier, _ in links.values()}
    in_gap = {token for later, (earlier, _) in links.items() for token in range(earlier + 1, later)}
    tags = (f"I{links[n][1]}" if n in links else "B" if n in continued else "O" for n in range(1, length + 1))
    return [tag.lower() if number in in_gap else tag for number, tag in enumerate(tags, 1)]
