"""Small corpora, written for these tests."""

from analysis.snacs.corpus_files.parsing import read_corpus
from tests.paths import SHARED

STREUSLE = SHARED / "data" / "streusle"


def tabbed(text):
    """Spaces in a word's line become tabs, and + becomes a space."""
    lines = (line.strip() for line in text.strip().splitlines())
    cells = (line if line.startswith("#") else "\t".join(line.split()).replace("+", " ") for line in lines)
    return ("\n".join(cells) + "\n\n").encode()


LEX = tabbed("""
    # newdoc id = yard
    # sent_id = yard-1
    # text = We parked in front of Ana's shed.
    # mwe = We parked in front of Ana 's shed .
    1 We we PRON PRP _ 2 nsubj _ _ _ PRON we _ _ _ _ _ O-PRON
    2 parked park VERB VBD _ 0 root _ _ _ V park v.motion _ _ _ _ O-V-v.motion
    3 in in ADP IN _ 4 case _ _ _ P in p.Locus p.Locus _ _ _ O-P-p.Locus
    4 front front NOUN NN _ 2 obl _ _ _ N front n.LOCATION _ _ _ _ O-N-n.LOCATION
    5 of of ADP IN _ 8 case _ _ _ P of p.Locus p.Whole _ _ _ O-P-p.Locus|p.Whole
    6-7 Ana's _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _
    6 Ana Ana PROPN NNP _ 8 nmod:poss _ _ _ N Ana n.PERSON _ _ _ _ O-N-n.PERSON
    7 's 's PART POS _ 6 case _ _ _ POSS 's p.Possessor p.Possessor _ _ _ O-POSS-p.Possessor
    8 shed shed NOUN NN _ 4 nmod _ SpaceAfter=No _ N shed n.ARTIFACT _ _ _ _ O-N-n.ARTIFACT
    8.1 parked park VERB VBD _ _ _ 2:conj _ _ _ _ _ _ _ _ _ _
    9 . . PUNCT . _ 2 punct _ _ _ PUNCT . _ _ _ _ _ O-PUNCT

    # sent_id = yard-2
    # text = On my own I gave up on it
    # mwe = On_ my _own I gave_up~on it
    1 On on ADP IN _ 3 case _ _ 1:1 PP on+own p.Manner p.Locus _ _ _ B-PP-p.Manner|p.Locus
    2 my my PRON PRP$ Poss=Yes 3 nmod:poss _ _ _ PRON.POSS my `$ `$ _ _ _ o-PRON.POSS-`$
    3 own own ADJ JJ _ 5 obl _ _ 1:2 _ _ _ _ _ _ _ I_
    4 I I PRON PRP _ 5 nsubj _ _ _ PRON I _ _ _ _ _ O-PRON
    5 gave give VERB VBD _ 0 root _ _ 2:1 V.VPC.full give+up v.change _ 3:1 _ give+up+on B-V.VPC.full-v.change
    6 up up ADP RP _ 5 compound:prt _ _ 2:2 _ _ _ _ 3:2 _ _ I_
    7 on on ADP IN _ 8 case _ _ _ P on ?? _ 3:3 _ _ I~-P-??
    8 it it PRON PRP _ 5 obl _ _ _ PRON it _ _ _ _ _ O-PRON
""")
LEX_TARGETS = ["3=p.Locus; 5=p.Locus>p.Whole; 7=p.Possessor", "1 3=p.Manner>p.Locus; 2=`$; 7=??"]

MISC = tabbed("""
    # sent_id = walk-1
    # mwe = Walk on_ your _own to town
    1 Walk walk VERB VB _ 0 root _ Supersense=v.motion
    2 on on ADP IN _ 4 case _ MWECat=PP|MWELemma=on+<1>+own|MWELen=3|Supersense=p.Manner
    3 your your PRON PRP$ _ 4 nmod:poss _ Supersense=`$
    4 own own ADJ JJ _ 1 obl _ _
    5 to to ADP IN _ 6 case _ Gloss=zu|PRel[obj]=6:town|Supersense[coding]=p.Goal|Supersense[scene]=p.Locus
    6 town town NOUN NN _ 1 obl _ Supersense=n.LOCATION
""")


def targets(content, name="corpus.conllulex", **options):
    return [sentence.cells()["targets"] for sentence in read_corpus(content, name, **options).sentences]
