"""Automatic lemmas, tags, trees and named entities, from a spaCy pipeline. It splits no words itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Token
from analysis.pretrained_models import own_model, require_models
from analysis.snacs.sentences import Sentence

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PARSER = "en_core_web_sm"
HOW_TO_INSTALL_PARSER = (
    f"They need Florp's extra `models`, and then: python -m spacy download {DEFAULT_PARSER}"
)
ENTITY = "Entity type"
"""The key in MISC for a word's entity type. No corpus uses it, since it has a space."""
# spaCy's English pipelines follow ClearNLP, and its others Universal Dependencies already.
UNIVERSAL = {"ROOT": "root", "poss": "nmod:poss", "prt": "compound:prt", "dobj": "obj", "relcl": "acl:relcl"}
PREPOSITIONAL = ("prep", "agent", "dative")


def has_parser(name: str) -> bool:
    # Loading any other package by its name would run that package's code.
    installed = entry_points(group="spacy_models").names
    return (own_model(name) is not None or name in installed) and find_spec("spacy") is not None


def entity_of(word: Token) -> str:
    return word.notes.get(ENTITY, "")


def annotate(
    sentences: Sequence[Sentence], parser: str, *, syntax: bool, progress: Progress
) -> list[Sentence]:
    """Add named entities. With `syntax`, also replace the lemmas, tags and trees with the parser's."""
    pipeline = _load(parser)
    from spacy.tokens import Doc

    if syntax and not any(
        "token.dep" in pipeline.get_pipe_meta(name).assigns for name in pipeline.pipe_names
    ):
        raise FlorpError(
            "The pipeline '{parser}' has no parser. Name one that has, such as {default_parser}.",
            code="no_parser",
            parser=parser,
            default_parser=DEFAULT_PARSER,
        )
    documents = (
        Doc(
            pipeline.vocab,
            words=[word.form for word in sentence.words],
            sent_starts=[place == 0 for place in range(len(sentence.words))],
        )
        for sentence in sentences
    )
    unneeded = [] if syntax else ["parser", "tagger", "attribute_ruler", "lemmatizer"]
    annotated: list[Sentence] = []
    for sentence, document in zip(
        sentences, pipeline.pipe(documents, disable=unneeded, batch_size=128), strict=True
    ):
        if len(annotated) % 128 == 0:
            progress(len(annotated) / len(sentences), "Parsing" if syntax else "Finding named entities")
        words = _parsed(document) if syntax else sentence.words
        marked = [
            word._replace(misc=f"{ENTITY}={each.ent_type_}")
            for word, each in zip(words, document, strict=True)
        ]
        annotated.append(replace(sentence, words=marked))
    return annotated


@lru_cache(maxsize=1)
def _load(name: str) -> Language:
    require_models("Automatic syntax, like named entities,", ("spacy",))
    if not has_parser(name):
        raise FlorpError(
            "The spaCy pipeline '{name}' is not installed. Run: python -m spacy download {name}. Or put its "
            "folder in the one that FLORP_MODELS names.",
            code="pipeline_not_installed",
            name=name,
        )
    import spacy

    try:
        return spacy.load(own_model(name) or name)
    except (OSError, ValueError) as error:
        raise FlorpError(
            "spaCy cannot load the pipeline '{name}': {error}",
            code="pipeline_not_loaded",
            name=name,
            error=error,
        ) from None


def _parsed(document: Doc) -> list[Token]:
    heads = [0 if word.head == word else word.head.i + 1 for word in document]
    relations = [UNIVERSAL.get(word.dep_, word.dep_) for word in document]
    for word in document:
        if word.dep_ == "aux" and word.tag_ == "TO":
            relations[word.i] = "mark"
    # From the right, so that in "out of town" the noun has taken the place of "of" when "out" looks for it.
    for word in reversed(document):
        inner = [at for at in range(len(heads)) if heads[at] == word.i + 1]
        objects = [at for at in inner if relations[at] in ("pobj", "pcomp")]
        objects += [at for at in inner if relations[at] in ("obl", "nmod") and at > word.i]
        if objects and (word.dep_ in PREPOSITIONAL or word.pos_ == "ADP"):
            complement, clause = objects[0], document[objects[0]].pos_ in ("VERB", "AUX")
            heads[complement], heads[word.i] = heads[word.i], complement + 1
            nominal = word.head.pos_ in ("NOUN", "PROPN", "PRON", "NUM")
            if word.dep_ not in PREPOSITIONAL:
                relations[complement] = relations[word.i]
            elif clause:
                relations[complement] = "acl" if nominal else "advcl"
            else:
                relations[complement] = "nmod" if nominal else "obl"
            relations[word.i] = "mark" if clause else "case"
    return [
        Token(
            str(word.i + 1),
            word.text,
            word.lemma_,
            word.pos_,
            word.tag_,
            str(word.morph),
            str(head),
            relation,
        )
        for word, head, relation in zip(document, heads, relations, strict=True)
    ]
