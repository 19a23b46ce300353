"""A sentence with its targets, and the row of text cells in which a study stores one."""

import json
import re
import unicodedata
from ast import literal_eval
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Token
from analysis.snacs.candidates import candidate_spans
from analysis.snacs.inventory import PREFIX, with_prefix
from analysis.snacs.tokenising import tokenise

COLUMNS = ("sent_id", "document", "text", "tokens", "lemmas", "targets")
TEXT_COLUMNS = ("tokens", "text", "sentence")
NO_BREAK = "\xa0"
ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%;>=~→↝⤳"}
ARROW = re.compile(r"[-~]?>|[~→↝⤳]")
STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
LIST = re.compile(rf"\[(?:(?:{STRING}|[0-9.]++),?\s*+)++\]")
WORD_RANGE = re.compile(r"(\d{1,4})(?:[-–](\d{1,4})|\.0)?")


@dataclass(frozen=True)
class Target:
    tokens: tuple[int, ...]
    """The ids of the target's words, from 1 and in order, perhaps with gaps."""
    role: str = ""
    """A supersense, a special label, or empty where it is unlabelled."""
    function: str = ""
    """A supersense, or empty where the role is a special label."""
    lexcat: str = ""
    """The lexical category, such as P or PRON.POSS, if the corpus gives one."""

    @property
    def has_supersense(self) -> bool:
        return self.role.startswith(PREFIX)


@dataclass
class Sentence:
    id: str
    document: str
    words: list[Token]
    targets: list[Target] = field(default_factory=list)
    other_units: list[tuple[int, ...]] = field(default_factory=list)
    """The word ids of each strong multiword unit that is not a target."""
    text: str = ""
    """The sentence before tokenisation, if it is known."""

    def form(self, tokens: Iterable[int]) -> str:
        return " ".join(self.words[token - 1].form for token in tokens)

    def lemma(self, tokens: Iterable[int]) -> str:
        """Use the lower-case form for a word that has no lemma."""
        words = (self.words[token - 1] for token in tokens)
        return " ".join(word.lemma or word.form.lower() for word in words)

    def cells(self) -> dict[str, str]:
        lemmas = [word.lemma for word in self.words]
        return {
            "sent_id": self.id,
            "document": self.document,
            "text": self.text or " ".join(word.form for word in self.words),
            "tokens": _joined(word.form for word in self.words),
            "lemmas": _joined(lemma or "_" for lemma in lemmas) if any(lemmas) else "",
            "targets": format_targets(self.targets),
        }


def sentence_from_cells(cells: Mapping[str, object], line: int = 0) -> Sentence:
    """The inverse of `Sentence.cells`. Without `tokens`, the `text` or `sentence` is split into words."""
    given = {
        name: unicodedata.normalize("NFC", cell.strip()) if isinstance(cell := cells.get(name), str) else ""
        for name in (*COLUMNS, "sentence")
    }
    text = " ".join((given["text"] or given["sentence"]).split())
    forms = _split_words(given["tokens"]) or tokenise(text)
    if not forms:
        raise FlorpError("the sentence is empty. Fill it in, or delete the row.", code="empty_sentence")
    lemmas = _split_words(given["lemmas"]) or [""] * len(forms)
    if len(lemmas) != len(forms):
        raise FlorpError(
            "there are {count} tokens but {lemmas} lemmas. Write _ for a missing one.",
            code="lemmas_do_not_match",
            count=len(forms),
            lemmas=len(lemmas),
        )
    words = [
        Token(str(number), form, "" if lemma == "_" != form else lemma, line=line)
        for number, (form, lemma) in enumerate(zip(forms, lemmas, strict=True), 1)
    ]
    targets = parse_targets(given["targets"])
    check_targets(targets, len(words))
    return Sentence(given["sent_id"], given["document"], words, targets, text=text)


def _joined(words: Iterable[str]) -> str:
    joined = " ".join(word.replace(" ", NO_BREAK) for word in words)
    return json.dumps(joined.split(" "), ensure_ascii=False) if _json_list(joined) else joined


def _split_words(cell: str) -> list[str]:
    words = _json_list(cell) or re.split(r"[ \t\r\n]+", cell)
    return [word.replace(NO_BREAK, " ") for word in words if word]


def _json_list(cell: str) -> list[str]:
    """The words of a cell such as `["in", "time"]`, as JSON, Python or NumPy writes a list."""
    words = []
    with suppress(ValueError, RecursionError):
        if cell.startswith('["') and cell.endswith("]"):
            words = json.loads(cell)
    with suppress(ValueError, SyntaxError):
        if not words and cell.startswith(("['", '["')) and LIST.fullmatch(cell):
            words = [literal_eval(word) for word in re.findall(f"{STRING}|[0-9.]+", cell)]
    return [" ".join(str(word).split()) for word in words]


def format_span(tokens: Iterable[int]) -> str:
    return " ".join(map(str, tokens))


def parse_span(text: str) -> tuple[int, ...]:
    """Parse word ids such as `4 5 9`, `4,5,9` or `4-5 9`."""
    matches = [WORD_RANGE.fullmatch(each) for each in text.replace(",", " ").split()]
    ranges = [range(int(each[1]), int(each[2] or each[1]) + 1) if each else range(0) for each in matches]
    if not ranges or not all(ranges):
        raise FlorpError(
            "'{text:.40}' is no list of word numbers. Write targets as in 4 5=Locus; 9=Goal>Locus.",
            code="bad_targets",
            text=text.strip(),
        )
    return tuple(sorted({token for each in ranges for token in each}))


def format_targets(targets: Iterable[Target]) -> str:
    """Write as in `4 5=p.Locus; 9=p.Goal>p.Locus; 12`. One supersense alone is both role and function."""
    written = []
    for target in targets:
        labels = target.role.translate(ESCAPES)
        if target.function != (target.role if target.has_supersense else ""):
            labels += f">{target.function.translate(ESCAPES)}"
        written.append(format_span(target.tokens) + (f"={labels}" if labels else ""))
    return "; ".join(written)


def parse_targets(text: str) -> list[Target]:
    """The inverse of `format_targets`, in order of first words. A supersense's `p.` may be left out."""
    targets = []
    for written in filter(str.strip, text.split(";")):
        span, _, labels = written.partition("=")
        role, *rest = (with_prefix(unquote(label)) for label in ARROW.split(labels, maxsplit=1))
        function = rest[0] if rest else role if role.startswith(PREFIX) else ""
        targets.append(Target(parse_span(span), role, function))
    return sorted(targets, key=lambda target: target.tokens)


def check_targets(targets: Iterable[Target], length: int) -> None:
    """Refuses targets that share a word, or name one that a sentence of this length lacks."""
    taken: set[int] = set()
    for target in targets:
        if not target.tokens:
            raise FlorpError("a target has no words. Give it at least one.", code="empty_target")
        for token in target.tokens:
            if not 1 <= token <= length:
                raise FlorpError(
                    "a target names word {token}, but the words are numbered 1 to {length}.",
                    code="word_out_of_range",
                    token=token,
                    length=length,
                )
            if token in taken:
                raise FlorpError(
                    "word {token} is in two targets. Keep it in one.", code="overlapping_targets", token=token
                )
            taken.add(token)


def candidate_targets(sentence: Sentence, language: str = "en") -> list[Target]:
    """Propose unlabelled targets for a sentence with none marked. Prefer too many to too few."""
    return [Target(span) for span in candidate_spans(sentence.words, sentence.other_units, language)]
