"""Finding the sentences in which a verb can be blanked, and drawing some for each verb and context."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from analysis.coding.lexicon import verb_lemmas
from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Sentence
from analysis.prose import counted, listed
from experiments.materials.inflection import verb_forms
from experiments.materials.settings import FEWEST_FOR_TRAINING, MaterialsSettings
from experiments.materials.words import Word, joined, length, plain, words_of

BLANK = "___"
MOST_CONTEXTS = 20
MOST_DRAWN = 10_000
MOST_NAMED = 12
# A second blank, a template's braces, or what a spreadsheet would take for a formula.
MISREAD = re.compile(r"__|[{}\x00-\x1f]|^[=+@-]")


@dataclass(frozen=True)
class Corpus:
    name: str
    sentences: Iterable[Sentence]


@dataclass(frozen=True)
class Use:
    """A verb in a sentence."""

    words: list[Word]
    verb: Word
    sentence: Sentence
    file: str

    @property
    def wording(self) -> str:
        """A key that ignores differences in case, punctuation and spacing."""
        return re.sub(r"\W", "", "".join(word.text for word in self.words).lower())

    def blanked(self, texts: Iterable[str]) -> str:
        pairs = zip(self.words, texts, strict=True)
        return joined(self.words, (BLANK if word is self.verb else text for word, text in pairs))


@dataclass
class Cell:
    """The sentences of one verb in one context. The context is "" if there is only one."""

    verb: str
    context: str
    usable: list[Use] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    drawn: list[Use] = field(default_factory=list)


def sample(corpora: Sequence[Corpus], settings: MaterialsSettings) -> list[Cell]:
    """No sentence is drawn twice, even for different verbs or contexts."""
    cells = _find(corpora, settings)
    taken: set[str] = set()
    # A sentence with two of the verbs goes to the one that has fewer to spare.
    for cell in sorted(cells, key=lambda cell: (len(cell.usable), cell.verb, cell.context)):
        for use in sorted(cell.usable, key=lambda use: _random_rank(use, settings.seed)):
            if len(cell.drawn) == settings.sentences:
                break
            if use.wording in taken:
                cell.passed_over["drawn for another verb or context"] += 1
            else:
                taken.add(use.wording)
                cell.drawn.append(use)
    if short := [cell for cell in cells if len(cell.drawn) < settings.sentences]:
        raise _too_few(short, settings.sentences)
    return cells


def _random_rank(use: Use, seed: int) -> bytes:
    """Give a sentence a random rank that does not depend on the corpus's order or other sentences."""
    return hashlib.sha256(f"{seed} {use.verb.lemma} {use.wording}".encode()).digest()


def _find(corpora: Sequence[Corpus], settings: MaterialsSettings) -> list[Cell]:
    cells: dict[str, dict[str, Cell]] = {}
    spelt: dict[str, set[str]] = defaultdict(set)
    for verb in settings.verbs:
        for form in verb_forms(verb):
            spelt[form].add(verb)
    seen = set()
    for context, name, sentence in _in_contexts(corpora, settings.pool):
        if context not in cells:
            cells[context] = {verb: Cell(verb, context) for verb in settings.verbs}
            if (drawn := len(cells) * len(settings.verbs) * settings.sentences) > MOST_DRAWN:
                raise FlorpError(
                    "That makes {drawn:,} sentences, and the limit is {most_drawn:,}. Ask for fewer.",
                    code="too_many_sentences",
                    drawn=drawn,
                    most_drawn=MOST_DRAWN,
                )
        spellings = (each.lower() for token in sentence.words for each in (token.form, token.lemma))
        verbs = {verb for each in spellings for verb in spelt.get(each, ())}
        words = words_of(sentence, name) if verbs else []
        for verb in verbs:
            if not (found := next((w for w in words if w.lemma == verb and w.upos == "VERB"), None)):
                continue
            cell, use = cells[context][verb], Use(words, found, sentence, PurePath(name).name)
            key = (context, verb, use.wording)
            if reason := "repeated" if key in seen else _why_unusable(use, settings):
                cell.passed_over[reason] += 1
            else:
                seen.add(key)
                cell.usable.append(use)
    ordered = [cells[context][verb] for verb in settings.verbs for context in sorted(cells)]
    if len(cells) == 1:
        for cell in ordered:
            cell.context = ""
    return ordered


def _in_contexts(corpora: Sequence[Corpus], pool: bool) -> Iterator[tuple[str, str, Sentence]]:
    """A sentence's context is the last that its file named, or else the file's own name."""
    contexts: dict[str, str] = {}
    stems = [PurePath(corpus.name.removesuffix(".gz")).stem for corpus in corpora]
    for corpus, context in zip(corpora, stems, strict=True):
        if not pool and sum(stem.casefold() == context.casefold() for stem in stems) > 1:
            raise FlorpError(
                "Several files would make the context '{context}'. Rename one, or pool them.",
                code="context_twice",
                context=context,
            )
        for sentence in corpus.sentences:
            context = "" if pool else sentence.metadata.get("context") or context
            context = contexts.setdefault(context.casefold(), context)
            if len(contexts) > MOST_CONTEXTS:
                raise FlorpError(
                    "{name}: there are more than {most_contexts} contexts, which is the limit. Name fewer, "
                    "or pool them.",
                    code="too_many_contexts",
                    name=corpus.name,
                    most_contexts=MOST_CONTEXTS,
                )
            yield context, corpus.name, sentence


def _why_unusable(use: Use, settings: MaterialsSettings) -> str | None:
    words, verb = use.words, use.verb
    if (count := length(words)) < settings.min_words:
        return f"under {settings.min_words} words"
    if count > settings.max_words:
        return f"over {settings.max_words} words"
    forms, text = verb_forms(verb.lemma), use.blanked(word.text for word in words)
    if verb.is_fused or plain(verb.text) not in forms or re.search(rf"\w[-'’]?{BLANK}|{BLANK}[-'’]?\w", text):
        return "with the verb misspelt or joined to another word"
    if forms & set(re.findall(r"\w+", text.lower())) or sum(word.lemma == verb.lemma for word in words) > 1:
        return "with the verb twice"
    if MISREAD.search(joined(words, (word.text for word in words))):
        return "with marks that would be misread"
    return None


def _too_few(cells: list[Cell], wanted: int) -> FlorpError:
    lines = [f"There are too few sentences to draw {wanted:,} for each verb."]
    for cell in cells[:MOST_NAMED]:
        line = f"'{cell.verb:.40}' has {counted(len(cell.drawn), 'usable sentence')}"
        if cell.context:
            line += f" in '{cell.context}'"
        if cell.passed_over:
            line += f", besides {listed([f'{n:,} {why}' for why, n in cell.passed_over.most_common()])}"
        elif not cell.usable and (bare := verb_lemmas(cell.verb)) and cell.verb not in bare:
            line += f": name it by its bare form, '{bare[0]}'"
        lines.append(f"{line}.")
    if len(cells) > MOST_NAMED:
        lines.append(f"So it is with {len(cells) - MOST_NAMED:,} more.")
    fewest = min(len(cell.drawn) for cell in cells)
    fixes = [f"ask for {fewest:,} sentences"] if fewest >= FEWEST_FOR_TRAINING else []
    if cells[0].context:
        fixes.append("pool the contexts")
    fixes += ["leave out these verbs" if len(cells) > 1 else "leave out the verb"]
    return FlorpError("\n".join([*lines, f"{', '.join(fixes).capitalize()}, or use a larger corpus."]))
