"""A sentence's words, sorted into content and function words as by White (2015, section 4.2.1.2.1)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Sentence, Token
from analysis.formats.conllu.tags import UNIVERSAL, universal_tag
from experiments.materials.inflection import form_of, lemma_of
from experiments.materials.spacing import as_written

OPEN_CLASSES = ("VERB", "NOUN", "PROPN", "ADJ", "ADV", "X")
CLITIC = re.compile(r"(n['’]t|['’](s|m|d|ll|re|ve)?)$", re.IGNORECASE)
QUANTIFIERS = re.compile(r"(every|any|some|no)(thing|one|body|where)|none|many|much|more|most|few|less|least")
FUNCTION_ADVERBS = re.compile(
    r"(how|when|where)(ever)?|why|not|n't|nt|no|never|now|then|here|there|too|n?either|else|so|as|all|both"
    r"|any|this|that|up|down|in|out|on|off|over|about|around|away|back|along|through|by|before|after"
)
BE = re.compile(r"be|am|is|are|was|were|been|being|ai|'s|'m|'re")
HAVE, DO = re.compile(r"have|has|had|having|'ve|'d"), re.compile(r"do|does|did")
IN_A_SUBJECT = ("PRON", "DET", "ADJ", "NOUN", "PROPN", "NUM")


@dataclass(frozen=True)
class Word:
    text: str
    space_after: bool
    token: Token
    upos: str
    lemma: str
    tag: str
    """For a content word, the Penn tag of its inflection."""
    is_content: bool
    is_fused: bool
    """Whether it spells several of the corpus's words."""


def plain(text: str) -> str:
    return text.lower().replace("’", "'")


def joined(words: Sequence[Word], texts: Iterable[str]) -> str:
    """Join these texts with the words' spacing."""
    pairs = zip(words, texts, strict=True)
    return "".join(f"{text} " if word.space_after else text for word, text in pairs).strip()


def length(words: Sequence[Word]) -> int:
    return count_words(joined(words, (word.text for word in words)))


def count_words(text: str) -> int:
    """Count words as a reader does: don't is one word, and a dash is none."""
    return sum(any(map(str.isalnum, each)) for each in text.split())


def words_of(sentence: Sentence, name: str) -> list[Word]:
    classes = [_word_class(token, name) for token in sentence.words]
    for place, token in enumerate(sentence.words):
        if classes[place] == "VERB" and _is_auxiliary(token, sentence.words, classes):
            classes[place] = "AUX"
    words = []
    for text, tokens, space_after in as_written(sentence):
        content = [token for token in tokens if _is_content(token, classes[token.span.start])]
        token = (content or tokens)[0]
        upos = classes[token.span.start]
        bare = token._replace(form=CLITIC.sub("", token.form) or token.form)
        lemma = lemma_of(bare, upos)
        tag = form_of(bare, upos, lemma)
        words.append(Word(text, space_after, token, upos, lemma, tag, bool(content), len(tokens) > 1))
    return words


def _word_class(token: Token, name: str) -> str:
    if upos := universal_tag(token.upos, token.xpos):
        return upos
    raise FlorpError(
        "{name}, line {line}: '{form:.40}' has no known part of speech. Tag it with a universal tag, such "
        "as NOUN or VERB, or a Penn Treebank tag, such as NN or VBD.",
        code="no_part_of_speech",
        name=name,
        line=token.line,
        form=token.form,
    )


def _is_content(token: Token, upos: str) -> bool:
    form = plain(token.form)
    if upos not in OPEN_CLASSES or not any(map(str.isalpha, form)) or form[0].isdigit() or CLITIC.match(form):
        return False
    form = CLITIC.sub("", form)
    return not (QUANTIFIERS.fullmatch(form) or (upos == "ADV" and FUNCTION_ADVERBS.fullmatch(form)))


def _is_auxiliary(verb: Token, tokens: list[Token], classes: list[str]) -> bool:
    """Decide from the following words, since Penn tags mark be, have and do as verbs in every use."""
    form, place = plain(verb.form), verb.span.start
    if BE.fullmatch(form) or form.endswith("n't"):
        return True
    if verb.upos.upper() in UNIVERSAL or not (HAVE.fullmatch(form) or DO.fullmatch(form)):
        return False
    wanted = ("VBN",) if HAVE.fullmatch(form) else ("VB", "VBP")
    # A subject follows its auxiliary only where none came before.
    before = next((at for at in reversed(range(place)) if classes[at] != "ADV"), None)
    may_invert = (
        before is None or classes[before] in ("PUNCT", "CCONJ", "INTJ") or _is_wh(tokens[: place + 1])
    )
    for token, upos in zip(tokens[place + 1 :], classes[place + 1 :], strict=True):
        if plain(token.form) in ("not", "n't") or token.xpos in wanted:
            return True
        if not (upos == "ADV" or (may_invert and upos in IN_A_SUBJECT)):
            break
    return False


def _is_wh(tokens: list[Token]) -> bool:
    """Whether the last token follows a question's opening phrase, such as `which book`."""
    for token in reversed(tokens[:-1]):
        if not token.xpos.startswith(("NN", "JJ")):
            return token.xpos.startswith("W")
    return False
