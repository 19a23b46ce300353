"""Parts of speech: the universal tags, and what each Penn Treebank tag is among them."""

_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : ; ! ? `` '' \" ( ) -LRB- -RRB- HYPH NFP",
    "SCONJ": "",
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD GW XX",
}
PENN = {tag: upos for upos, tags in _PENN_TAGS.items() for tag in tags.split()}
UNIVERSAL = {tag: tag for tag in _PENN_TAGS} | {"CONJ": "CCONJ", "PRT": "PART"}
"""The universal tags, and two tags of the older universal set."""


def universal_tag(*tags: str) -> str | None:
    """The universal tag for the first of `tags` that is a universal or a Penn tag."""
    return next(filter(None, (UNIVERSAL.get(tag.upper()) or PENN.get(tag.upper()) for tag in tags)), None)
