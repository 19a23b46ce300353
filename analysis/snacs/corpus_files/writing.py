"""Writing a corpus back with other targets, by editing only the cells that they change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from analysis.errors import FlorpError
from analysis.formats.conllu import sentences as conllu
from analysis.formats.conllu.lex import has_lexical_columns, parse_labelled
from analysis.formats.conllu.sentences import BLANK, COLUMNS, LEX_COLUMNS, Token
from analysis.formats.packing import unpack
from analysis.formats.text import exact_encoding
from analysis.snacs.corpus_files.lex_columns import groups, marked_up, write_columns
from analysis.snacs.corpus_files.misc_column import KEY, read_misc, write_misc
from analysis.snacs.corpus_files.parsing import is_corpus_file, read_corpus, units_of
from analysis.snacs.corpus_files.revising import completed, revised, with_exceptions_marked
from analysis.snacs.sentences import Sentence, Target, check_targets
from analysis.snacs.units import Units

FORMATS = ("conllulex", "conllu")
NEEDED = ("MISC", "SMWE", "SS", "SS2")
LINE_END = re.compile(r"(\r*\n|\r)")
Cells = dict[str, str]


def write_corpus(
    content: bytes,
    name: str,
    format: str,
    targets: Mapping[int, Sequence[Target]],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> bytes:
    """`targets` has all targets of each changed sentence, by its index from 0. Output is never gzipped."""
    if format not in FORMATS:
        raise FlorpError(
            "A corpus cannot be written as '{format}'. Choose from: {formats}.",
            code="no_such_format",
            format=format,
            formats=", ".join(FORMATS),
        )
    content = unpack(content, name)
    if not is_corpus_file(content, name):
        rows = read_corpus(content, name, encoding=encoding, sheet=sheet).sentences
        content, encoding = "".join(f"{line}\n" for line in _as_conllu(rows)).encode(), "utf-8"
        targets = {place: row.targets for place, row in enumerate(rows)} | dict(targets)
    sentences, _ = parse_labelled(content, name, encoding=encoding)
    if beyond := [place for place in targets if not 0 <= place < len(sentences)]:
        raise FlorpError(
            "{name}: there is no sentence {beyond} among its {count:,}.",
            code="no_such_sentence",
            name=name,
            beyond=beyond[0] + 1,
            count=len(sentences),
        )
    codec = exact_encoding(content, encoding)
    file = _File(content.decode(codec), any(map(has_lexical_columns, sentences)), format == "conllulex")
    for place, sentence in enumerate(sentences):
        try:
            file.revise(sentence, targets.get(place))
        except FlorpError as error:
            raise FlorpError(
                error.message.within("{name}, sentence {place}: {message}", name=name, place=place + 1)
            ) from None
    try:
        return file.text().encode(codec)
    except UnicodeEncodeError:
        return file.text().encode()  # A label in a script that the file's old encoding lacks.


class _File:
    """A corpus as its lines, with their endings. Its sentences are revised in order."""

    def __init__(self, text: str, was_lexical: bool, lexical: bool) -> None:
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.pieces = LINE_END.split(text.removeprefix("\ufeff"))
        self.converts, self.lexical = was_lexical != lexical, lexical
        self.read_as = COLUMNS + LEX_COLUMNS if was_lexical else COLUMNS
        self.columns = COLUMNS + LEX_COLUMNS if lexical else COLUMNS

    def text(self) -> str:
        return self.mark + "".join(self.pieces)

    def revise(self, sentence: conllu.Sentence, targets: Sequence[Target] | None) -> None:
        if declared := sentence.metadata.get("global.columns"):
            self._declare(sentence, tuple(declared.split()))
        if targets is None and not self.converts:
            return
        words = sentence.words
        old = new = units_of(sentence)
        if targets is not None:
            check_targets(targets, len(words))
            new = revised(old, [replace(each, tokens=tuple(sorted(each.tokens))) for each in targets], words)
        if not self.converts and sorted(new.strong) == sorted(old.strong):
            return
        self._edit(sentence, self._changes(old, new, words))
        if groups(new) != groups(old):
            self._comment(sentence, "mwe", marked_up(new, words))

    def _declare(self, sentence: conllu.Sentence, declared: tuple[str, ...]) -> None:
        self.read_as = self.columns = declared
        if self.converts:
            others = tuple(column for column in declared if column not in COLUMNS + LEX_COLUMNS)
            self.columns = COLUMNS + (LEX_COLUMNS if self.lexical else ()) + others
            self._comment(sentence, "global.columns", " ".join(self.columns))

    def _changes(self, old: Units, new: Units, words: list[Token]) -> list[Cells]:
        """For each word, the cells to set. A key that ends in `=` is an attribute of MISC."""
        if not self.lexical:
            before, new = write_misc(read_misc(words), words), with_exceptions_marked(new, words)
            return [
                _attribute_changes(*each) for each in zip(words, before, write_misc(new, words), strict=True)
            ]
        in_misc = read_misc(words) if self.converts or not any(any(word.extra) for word in words) else Units()
        if self.converts or in_misc.strong:
            return [
                cells | {f"{key}=": "" for key in word.notes if KEY.fullmatch(key)}
                for word, cells in zip(words, write_columns(completed(new, words), len(words)), strict=True)
            ]
        changes, regrouped = [], groups(new) != groups(old)
        tagged = any(self._cells(word).get("LEXTAG", "").strip(BLANK + "_") for word in words)
        touched = {token for unit in {*old.strong} ^ {*new.strong} for token in unit.tokens}
        rows = zip(write_columns(old, len(words)), write_columns(new, len(words)), strict=True)
        for number, (was, now) in enumerate(rows, 1):
            changes.append(_differences(was, now))
            if number in touched:
                changes[-1] |= {column: now[column] for column in ("LEXCAT", "LEXLEMMA", "SS", "SS2")}
            if regrouped:
                changes[-1] |= {column: now[column] for column in ("SMWE", "WMWE")}
            if not tagged:
                changes[-1].pop("LEXTAG", None)
        return changes

    def _edit(self, sentence: conllu.Sentence, changes: list[Cells]) -> None:
        others = [(token, Cells()) for token in (*sentence.multiword_tokens, *sentence.empty_nodes)]
        for token, change in [*zip(sentence.words, changes, strict=True), *others]:
            cells = self._cells(token)
            edited = cells | {key: value or "_" for key, value in change.items() if not key.endswith("=")}
            if attributes := {key[:-1]: value for key, value in change.items() if key.endswith("=")}:
                edited["MISC"] = _with_attributes(cells.get("MISC", ""), attributes)
            changed = [key for key in edited if edited[key] not in (cells.get(key), cells.get(key) or "_")]
            if lacking := [key for key in changed if key not in self.columns and key in NEEDED]:
                raise FlorpError(
                    "global.columns has no {lacking} to write in. Export the other format.",
                    code="no_column_to_write",
                    lacking=lacking[0],
                )
            if self.converts or changed:
                beyond = [] if self.converts else [key for key in cells if key not in self.columns]
                self.pieces[2 * token.line - 2] = "\t".join(
                    edited.get(key, "_") for key in (*self.columns, *beyond)
                )

    def _cells(self, token: Token) -> Cells:
        line = self.pieces[2 * token.line - 2]
        cells = line.lstrip(BLANK).split("\t") if "\t" in line.strip(BLANK) else line.split()
        names = [*self.read_as, *map(str, range(len(cells) - len(self.read_as)))]
        return dict(zip(names, cells, strict=False))

    def _comment(self, sentence: conllu.Sentence, key: str, value: str) -> None:
        """Change a comment's value, if the sentence has that comment."""
        for place in range(2 * sentence.line - 2, 2 * sentence.words[0].line - 2, 2):
            if start := re.match(rf'\s*"?(#\s*{re.escape(key)}\s*= ?)', self.pieces[place]):
                self.pieces[place] = start[1] + value


def _differences(was: Cells, now: Cells) -> Cells:
    return {key: now.get(key, "") for key in was | now if was.get(key) != now.get(key)}


def _attribute_changes(word: Token, was: Cells, now: Cells) -> Cells:
    changes = _differences(was, now)
    if any(key.startswith("Supersense") for key in changes):
        labels = {key: value for key, value in now.items() if key.startswith("Supersense")}
        # The governor and object belong to the label, and go when it goes.
        stale = ("Supersense",) if labels else ("Supersense", "PRel[")
        changes |= {key: "" for key in word.notes if key.startswith(stale)} | labels
    return {f"{key}=": value for key, value in changes.items()}


def _with_attributes(misc: str, changes: Cells) -> str:
    """An empty value removes its attribute."""
    pairs = [pair for pair in misc.strip(BLANK).split("|") if pair not in ("", "_")]
    keys = [pair.partition("=")[0] for pair in pairs]
    kept = [
        f"{key}={changes[key]}" if key in changes else pair
        for key, pair in zip(keys, pairs, strict=True)
        if changes.get(key, True)
    ]
    added = [f"{key}={value}" for key, value in sorted(changes.items()) if value and key not in keys]
    return "|".join(kept + added) or "_"


def _as_conllu(sentences: list[Sentence]) -> Iterator[str]:
    document = ""
    for sentence in sentences:
        if sentence.document not in ("", document):
            document = sentence.document
            yield f"# newdoc id = {' '.join(document.split())}"
        text = sentence.text or " ".join(word.form for word in sentence.words)
        yield f"# sent_id = {' '.join(sentence.id.split())}"
        yield f"# text = {text}"
        for word in sentence.words:
            text = text.lstrip().removeprefix(word.form) if text.lstrip().startswith(word.form) else ""
            misc = word.misc or ("SpaceAfter=No" if text[:1].strip() else "")
            yield "\t".join(" ".join(cell.split()) or "_" for cell in (*word[:9], misc))
        yield ""
