"""Finding the passages in which a verb can be blanked, and drawing some for each verb."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice
from pathlib import PurePath

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Sentence, placed
from experiments.materials.passages.running_text import UNTAGGED
from experiments.materials.passages.settings import MOST_PASSAGES, PassageSettings
from experiments.materials.passages.verb_forms import cased_like, may_be_verb, tag_of
from experiments.materials.sampling import BLANK, MISREAD, Corpus
from experiments.materials.spacing import as_written
from experiments.materials.words import Word, count_words, joined, plain, words_of

JOINED = re.compile(rf"\w[-'’/]?{BLANK}|{BLANK}[-'’/]?\w")


@dataclass(frozen=True, slots=True)
class Passage:
    """A text with a verb blanked. `target` is the verb as written, and `tag` its Penn tag."""

    text: str
    lemma: str
    target: str
    tag: str
    context: str
    origin: str
    sentence: int
    """The number of the verb's sentence, counted through all the corpora."""
    sentences: range

    def form_of(self, lemma: str, settings: PassageSettings) -> str:
        """Return the form that this verb would take in the blank."""
        usual = settings.conjugations[lemma][self.tag][0]
        return self.target if lemma == self.lemma else cased_like(self.target, usual)


@dataclass
class Finds:
    """The passages found for one verb. `passed_over` counts the unusable ones, by reason."""

    usable: list[Passage] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    drawn: list[Passage] = field(default_factory=list)


@dataclass
class _Placed:
    sentence: Sentence
    number: int
    file: str
    context: str
    document: tuple[int, str, str]

    @cached_property
    def text(self) -> str:
        return "".join(w.text + (" " if w.space_after else "") for w in as_written(self.sentence)).strip()


class _Unusable(Exception):
    """The message gives the reason, worded to follow a count of passages."""


def draw_passages(corpora: Sequence[Corpus], settings: PassageSettings) -> dict[str, Finds]:
    """Unless they may overlap, no passage shows the sentence in which another has its blank."""
    finds = _find(corpora, settings)
    blanked: set[int] = set()
    shown: set[int] = set()
    # The verb with fewer passages to spare chooses first.
    for own in sorted(finds.values(), key=lambda own: len(own.usable)):
        for passage in sorted(own.usable, key=lambda each: _random_rank(each, settings.seed)):
            if len(own.drawn) == settings.passages:
                break
            if settings.overlap or (passage.sentence not in shown and blanked.isdisjoint(passage.sentences)):
                own.drawn.append(passage)
                blanked.add(passage.sentence)
                shown.update(passage.sentences)
            else:
                own.passed_over["overlapping another passage"] += 1
    if (drawn := sum(len(own.drawn) for own in finds.values())) > MOST_PASSAGES:
        raise FlorpError(
            "That makes {drawn:,} passages, and the limit is {most_passages:,}. Ask for fewer.",
            code="too_many_passages",
            drawn=drawn,
            most_passages=MOST_PASSAGES,
        )
    return finds


def _random_rank(passage: Passage, seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {passage.text}".encode()).digest()


def _find(corpora: Sequence[Corpus], settings: PassageSettings) -> dict[str, Finds]:
    finds = {lemma: Finds() for lemma in settings.competitors}
    spelt: dict[str, set[str]] = defaultdict(set)
    for lemma, forms in settings.conjugations.items():
        for form in chain(*forms.values()):
            spelt[form].add(lemma)
    seen = set()
    for before, own, after in _windows(corpora, settings):
        if spelt.keys().isdisjoint(token.form.lower() for token in own.sentence.words):
            continue
        words = words_of(own.sentence, own.file)
        for place, word in enumerate(words):
            lemmas = spelt.get(plain(word.text), set())
            if UNTAGGED not in own.sentence.comments:
                lemmas = lemmas & {word.lemma} if word.token.lemma else lemmas
                lemmas = lemmas if word.upos == "VERB" else set()
            for lemma in lemmas:
                try:
                    if len(lemmas) > 1:
                        raise _Unusable("spelt like another of the verbs")
                    passage = _passage(before, own, after, words, place, lemma, settings)
                    if (wording := hash(re.sub(r"\W", "", passage.text.lower()))) in seen:
                        raise _Unusable("repeated")
                except _Unusable as why:
                    finds[lemma].passed_over[str(why)] += 1
                else:
                    seen.add(wording)
                    finds[lemma].usable.append(passage)
    return finds


def _placed(corpora: Sequence[Corpus]) -> Iterator[_Placed]:
    number = 0
    for place, corpus in enumerate(corpora):
        context = PurePath(corpus.name.removesuffix(".gz")).stem
        for sentence, _, document in placed(corpus.sentences):
            context, number = sentence.metadata.get("context") or context, number + 1
            yield _Placed(sentence, number, corpus.name, context, (place, context, document))


def _windows(
    corpora: Sequence[Corpus], settings: PassageSettings
) -> Iterator[tuple[list[_Placed], _Placed, list[_Placed]]]:
    """Each sentence, between its neighbours in the same document."""
    for _, document in groupby(_placed(corpora), lambda each: each.document):
        past = deque[_Placed](maxlen=settings.before)
        coming = deque(islice(document, settings.after + 1))
        while coming:
            own = coming.popleft()
            yield list(past), own, list(coming)
            past.append(own)
            coming.extend(islice(document, 1))  # noqa: B031


def _passage(
    before: list[_Placed],
    own: _Placed,
    after: list[_Placed],
    words: list[Word],
    place: int,
    lemma: str,
    settings: PassageSettings,
) -> Passage:
    verb = words[place]
    if UNTAGGED in own.sentence.comments and not may_be_verb(words, place):
        raise _Unusable("probably no verb")
    if count_words(own.text) > settings.max_words:
        raise _Unusable(f"over {settings.max_words} words")
    blanked = joined(words, (BLANK if word is verb else word.text for word in words))
    if verb.is_fused or ("__" not in own.text and JOINED.search(blanked)):
        raise _Unusable("with the verb joined to another word")
    if not (tag := tag_of(words, place, settings.conjugations[lemma])):
        raise _Unusable("in a form that could be either of two")
    while sum(count_words(each.text) for each in (*before, own, *after)) > settings.max_words:
        before, after = (before[1:], after) if len(before) > len(after) else (before, after[:-1])
    window = [*before, own, *after]
    text = " ".join(blanked if each is own else each.text for each in window)
    if count_words(whole := " ".join(each.text for each in window)) < settings.min_words:
        raise _Unusable(f"under {settings.min_words} words")
    if MISREAD.search(whole):
        raise _Unusable("with marks that would be misread")
    origin = f"{PurePath(own.file).name}:{own.sentence.line}".lstrip("=+-@")
    numbers = range(window[0].number, window[-1].number + 1)
    passage = Passage(text, lemma, verb.text, tag, own.context.lstrip("=+-@"), origin, own.number, numbers)
    offered = [passage.form_of(each, settings).lower() for each in (lemma, *settings.competitors[lemma])]
    if len(set(offered)) < len(offered):
        raise _Unusable("spelt like another of the verbs")
    return passage
