import gzip
import random
import re

import pytest

from analysis.errors import FlorpError
from analysis.formats.conllu.lex import parse_labelled
from analysis.formats.packing import unpack
from analysis.snacs.corpus_files.lex_columns import marked_up, write_columns
from analysis.snacs.corpus_files.parsing import read_corpus, units_of
from analysis.snacs.corpus_files.writing import write_corpus
from analysis.snacs.sentences import Target, format_targets, parse_targets
from tests.analysis.snacs.corpora import LEX, LEX_TARGETS, MISC, STREUSLE, targets
from tests.paths import needs_shared


def written(content, format="conllulex", **changes):
    given = {int(place[1:]): parse_targets(text) for place, text in changes.items()}
    return write_corpus(content, "a.conllu", format, given)


def changed_lines(before, after, first_column=10):
    pairs = zip(before.decode().split("\n"), after.decode().split("\n"), strict=True)
    new = [line for old, line in pairs if old != line]
    return [line if line[0] == "#" else " ".join(line.split("\t")[first_column:]) for line in new]


SAVED = {
    "crlf and a mark": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("Ana", "Аня").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.replace("Ana", "Zoë").encode("cp1252"),
    "decomposed": lambda text: text.replace("\tof\tof\t", "\to\u0301f\to\u0301f\t").encode(),
    "ragged": lambda text: ("\n\n" + text.replace("\n", "\t\t\n").rstrip()).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_only_the_changed_label_differs_however_the_file_was_saved(way):
    save, text = SAVED[way], LEX.decode()
    assert written(save(text), s0=LEX_TARGETS[0], s1=LEX_TARGETS[1]) == save(text)
    relabelled = written(save(text), s0=LEX_TARGETS[0].replace("Whole", "Source"))
    assert relabelled == save(text.replace("p.Whole", "p.Source"))


def test_a_gzipped_corpus_comes_back_unpacked():
    assert written(gzip.compress(LEX)) == LEX


def test_joining_words_updates_the_derived_columns():
    assert changed_lines(LEX, written(LEX, s0="3 4 5=Locus; 7=Possessor")) == [
        "# mwe = We parked in_front_of Ana 's shed .",
        "1:1 P in front of p.Locus p.Locus _ _ _ B-P-p.Locus",
        "1:2 _ _ _ _ _ _ _ I_",
        "1:3 _ _ _ _ _ _ _ I_",
    ]


def test_splitting_a_unit_frees_its_words_and_renumbers_the_rest():
    assert changed_lines(LEX, written(LEX, s1="1=Manner; 2=`$; 7=??")) == [
        "# mwe = On my own I gave_up~on it",
        "_ P on p.Manner p.Manner _ _ _ O-P-p.Manner",
        "_ PRON.POSS my `$ `$ _ _ _ O-PRON.POSS-`$",
        "_ ADJ own _ _ _ _ _ O-ADJ",
        "1:1 V.VPC.full give up v.change _ 2:1 _ give up on B-V.VPC.full-v.change",
        "1:2 _ _ _ _ 2:2 _ _ I_",
        "_ P on ?? _ 2:3 _ _ I~-P-??",
    ]


def test_a_target_takes_its_word_from_a_verb_which_keeps_its_supersense():
    assert changed_lines(LEX, written(LEX, s1=LEX_TARGETS[1] + "; 6=Direction"))[:3] == [
        "# mwe = On_ my _own I gave~up~on it",
        "_ V give v.change _ 2:1 _ give up on B-V-v.change",
        "_ P up p.Direction p.Direction 2:2 _ _ I~-P-p.Direction",
    ]


def test_a_special_label_sets_the_category_and_a_removed_target_loses_it():
    assert changed_lines(LEX, written(LEX, s0="3=`d; 7=Possessor")) == [
        "_ DISC in `d _ _ _ _ O-DISC-`d",
        "_ X of _ _ _ _ _ O-X",
    ]


@pytest.mark.parametrize(
    ("new", "misc"),
    [("; 5=Goal", "Gloss=zu|PRel[obj]=6:town|Supersense=p.Goal"), ("", "Gloss=zu")],
)
def test_other_attributes_stay_in_misc(new, misc):
    assert changed_lines(MISC, written(MISC, "conllu", s0=f"2 4=Manner; 3=`$ {new}"), 9) == [misc]


def test_an_unlabelled_candidate_changes_nothing():
    assert written(LEX, s0=LEX_TARGETS[0] + "; 1 2") == LEX


def test_converting_there_and_back_keeps_everything():
    plain = written(LEX, "conllu")
    assert {len(line.split(b"\t")) for line in plain.splitlines() if line[:1].isdigit()} == {10}
    assert b"MWECat=PP|MWELemma=on <1> own|MWELen=3|Supersense[coding]=p.Locus|Supersense[scene]" in plain
    assert written(plain) == LEX
    assert written(written(MISC), "conllu") == MISC


def test_a_table_becomes_a_corpus():
    table = b'document,text,targets\nA,"Go in, Ana.",2=Goal\nA,Sit on it,2=Locus\n'
    content = write_corpus(table, "a.csv", "conllu", {1: parse_targets("2 3=Goal>Locus")})
    assert targets(content) == ["2=p.Goal", "2 3=p.Goal>p.Locus"]
    assert [each.text for each in parse_labelled(content, "a")[0]] == ["Go in, Ana.", "Sit on it"]
    assert content.count(b"# newdoc id = A") == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"s2": "1=Goal"}, "no sentence 3"), ({"s1": "9=Goal"}, "sentence 2: a target names word 9")],
)
def test_targets_that_do_not_fit_are_refused(changes, message):
    with pytest.raises(FlorpError, match=message):
        written(LEX, **changes)


def random_targets(sentence, generator):
    chosen = [target for target in sentence.targets if generator.random() < 0.6]
    free = [n for n in range(1, len(sentence.words) + 1) if all(n not in each.tokens for each in chosen)]
    generator.shuffle(free)
    for size in generator.choices([1, 1, 2, 3], k=2):
        tokens, free = tuple(sorted(free[:size])), free[size:]
        chosen += [Target(tokens, *generator.choices(["p.Goal", "p.Time"], k=2))] * bool(tokens)
    return sorted(chosen, key=lambda target: target.tokens)


def assert_edits_hold(content, seed):
    generator = random.Random(seed)
    wanted = [random_targets(each, generator) for each in read_corpus(content, "a.conllu").sentences]
    for format in ("conllu", "conllulex"):
        result = write_corpus(content, "a.conllu", format, dict(enumerate(wanted)))
        assert targets(result) == [format_targets(each) for each in wanted]
        assert write_corpus(result, "a.conllu", format, dict(enumerate(wanted))) == result
    for before, after in zip(parse_labelled(content, "a")[0], parse_labelled(result, "a")[0], strict=True):
        assert [word[:9] for word in after.words] == [word[:9] for word in before.words]
        units = units_of(after)
        assert sorted(n for unit in units.strong for n in unit.tokens) == list(range(1, len(after.words) + 1))
        derived = [tuple(cells.values()) for cells in write_columns(units, len(after.words))]
        assert [word.extra for word in after.words] == derived
        assert after.metadata["mwe"] == marked_up(units, after.words)


@pytest.mark.parametrize("content", [LEX, MISC], ids=["columns", "misc"])
def test_random_edits_are_read_back_and_leave_the_file_consistent(content):
    assert_edits_hold(content * 40, seed=1)


@needs_shared
def test_derived_columns_and_attributes_are_streusles_own():
    blocks = (STREUSLE / "v4.7.1" / "streusle.ud_dev.conllulex").read_bytes().split(b"\n\n")
    official = (STREUSLE / "v5.0" / "streusle.ud_dev.excerpt.conllu").read_bytes()
    ids = set(re.findall(rb"# sent_id.*", official))
    same = b"\n\n".join(block for block in blocks if ids.intersection(block.splitlines()))

    def words(content):
        return [word for sentence in parse_labelled(content, "a")[0] for word in sentence.words]

    assert len(words(same)) > 50
    assert [word.notes for word in words(written(same, "conllu"))] == [
        {key: value for key, value in word.notes.items() if "PRel" not in key} for word in words(official)
    ]
    assert [word.extra for word in words(written(official))] == [word.extra for word in words(same)]


@needs_shared
@pytest.mark.slow
def test_random_edits_of_streusle():
    blocks = (STREUSLE / "v4.7.1" / "streusle.ud_dev.conllulex").read_bytes().split(b"\n\n")
    assert_edits_hold(b"\n\n".join(blocks[:300]), seed=2)


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(STREUSLE.glob("v*/*.conllu*")), ids=lambda path: str(path)[-36:])
def test_every_streusle_file_comes_back_unchanged(path):
    content = path.read_bytes()
    corpus = read_corpus(content, path.name)
    own = {place: sentence.targets for place, sentence in enumerate(corpus.sentences)}
    assert corpus.warnings == [] and any(own.values())
    assert write_corpus(content, path.name, corpus.format, own) == unpack(content, path.name)
