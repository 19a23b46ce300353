"""Simulated corpora in which the object alone decides a preposition's labels."""

from itertools import product

import pandas as pd

from analysis.formats.conllu.sentences import Token
from analysis.snacs.sentences import Sentence, parse_targets, sentence_from_cells

OBJECTS = {
    "Locus": ["kitchens", "gardens", "villages", "hotels"],
    "Time": ["January", "autumn", "April", "winter"],
    "Manner>Locus": ["silence", "anger", "haste", "despair"],
}


def table(*verbs):
    rows = [
        {"sent_id": f"{verb}-{noun}", "tokens": f"They {verb} in {noun} .", "targets": f"3={labels}"}
        for verb, (labels, nouns) in product(verbs, OBJECTS.items())
        for noun in nouns
    ]
    return pd.DataFrame(rows)


def training():
    return table("sang", "ate", "slept", "worked")


def held_out():
    return table("danced")


def sentences(frame):
    return [sentence_from_cells(row) for row in frame.to_dict("records")]


def plain(tokens, targets=""):
    return sentence_from_cells({"tokens": tokens, "targets": targets})


def parsed(words, targets="", other_units=()):
    """From words such as `in/ADP/4/case`."""
    tokens = [
        Token(str(number), form, form.lower(), upos, head=head, deprel=relation)
        for number, (form, upos, head, relation) in enumerate((word.split("/") for word in words.split()), 1)
    ]
    return Sentence(words, "", tokens, parse_targets(targets), list(other_units))


def with_trees(frame):
    shape = "They/PRON/2/nsubj {1}/VERB/0/root in/ADP/4/case {3}/NOUN/2/obl ./PUNCT/2/punct"
    return [parsed(shape.format(*row.tokens.split()), row.targets) for row in frame.itertuples()]


def share_right(tagger, sentences):
    ranked = tagger.rank(sentences, top=1)
    right = [
        best == [(target.role, target.function)]
        for sentence, own in zip(sentences, ranked, strict=True)
        for target, best in zip(sentence.targets, own, strict=True)
    ]
    return sum(right) / len(right)
