"""Frames, JSON Lines and the SPR tables."""

import gzip
import io
import json
from zipfile import ZipFile

import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.roles.frames import Frames, read_frames
from analysis.roles.predicates import locate, predicate_from_cells
from analysis.roles.protorole_tables import read_spr
from experiments.spec.build.design import read_design
from experiments.spec.files.folder import write_folder
from experiments.task_types.base import File
from experiments.task_types.roles.rows import argument_rows, predicate_rows
from tests.experiments.task_types.roles.studies import FRAMES, PREDICATES, srl
from tests.paths import SHARED, needs_shared
from tests.studies import write_study

DATA = SHARED / "data" / "protoroles"
RECORD = {
    "id": "s1#2",
    "tokens": ["The", "cook", "broke", "two eggs", "."],
    "predicate": 2,
    "roleset": "break.01",
    "arguments": [
        {"start": 3, "end": 4, "text": "two eggs", "role": "ARG1"},
        {"start": 0, "end": 2, "role": "ARG0", "spr2": {"volition": [[5, True], [2, False], [None, True]]}},
    ],
}
SPR = (
    "Annotator.ID\tSentence.ID\tPred.Token\tArg.Tokens.Begin\tArg.Tokens.End\tProperty\tResponse\tApplicable\n"
    "7\ts 1\t2\t0\t1\tvolition\t5\tyes\n"
    "9\ts 1\t2\t0\t1\tvolition\t2\tno\n"
    "7\ts 1\t2\t3\t3\tvolition\t1\tyes\n"
    "9\ts 1\t2\t3\t3\tvolition\tnan\tyes\n"
)


def from_lines(record):
    return predicate_rows(File(json.dumps(record).encode(), "in.jsonl"), lambda predicate: "break")


@needs_shared
@pytest.mark.parametrize("lemma", ["break", "come", "eat", "give", "go"])
def test_both_layouts_give_the_rolesets_of_the_json_lines(lemma):
    lines = gzip.decompress((DATA / "propbank_rolesets.jsonl.gz").read_bytes()).splitlines()
    listed = read_frames(b"\n".join(line for line in lines if f'"{lemma}.xml"'.encode() in line), "all.jsonl")
    paths = (DATA / "frames_sample" / f"{lemma}.v{version}.xml" for version in ("3.1", "3.4"))
    old, new = ({each.id: each for each in read_frames(path.read_bytes(), path.name)} for path in paths)
    assert {each.id: each.roles for each in listed} == {id: each.roles for id, each in old.items()}
    first = new[f"{lemma}.01"]
    assert first.roles.keys() == old[first.id].roles.keys() and lemma in first.aliases
    assert "eater" not in first.aliases


def test_frames_come_in_a_zip_and_give_a_lemma_its_senses():
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("frames/all.xml", FRAMES.decode().encode("utf-16"))
        archive.writestr("__MACOSX/frames/._all.xml", b"\0")
    frames = Frames(read_frames(packed.getvalue(), "frames.zip"))
    assert [each.id for each in frames.senses("leave")] == ["leave.01", "leave.02", "leave.LV", "none"]
    assert [each.id for each in frames.senses("break")] == ["break.01", "break.02", "break.LV", "none"]
    assert frames.lemma_of("left") == frames.lemma_of("left", "leave.02") == "leave"


def test_a_folder_of_frames_is_kept_as_one_file_that_stands_in_for_it(tmp_path):
    files = {
        "pb/verbs/all.XML": FRAMES,
        "pb/._all.xml": b"\0",
        "pb/frameset.dtd": b"",
        "pb/in.csv": PREDICATES.encode(),
    }
    write_folder(tmp_path / "s", files)
    folder = write_study(tmp_path / "s", **srl(frames="pb/", block={"items": "pb/in.csv"}))
    design = read_design(folder)
    assert len(design.script.resources["main"]["rolesets"]) == 5
    assert {name for name in design.files if name.startswith("pb")} == {"pb.xml.zip", "pb/in.csv"}
    write_folder(tmp_path / "copy", design.files)
    uploaded = files | design.files
    del uploaded["pb.xml.zip"]
    for source in (design.files, tmp_path / "copy", uploaded):
        assert read_design(source).files == design.files

    (folder / "pb/eat.xml").write_text("<frameset>")
    with pytest.raises(FlorpError, match=r"pb/eat\.xml is no PropBank frame file"):
        read_design(folder)
    with pytest.raises(FlorpError, match=r"The folder pb has no \.xml files"):
        read_design({name: each for name, each in design.files.items() if name != "pb.xml.zip"})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (FRAMES[:400], "is no PropBank frame file, or is damaged"),
        (b'<!DOCTYPE a [<!ENTITY e "text">]><frameset>&e;</frameset>', "is no PropBank frame file"),
        (b"<frameset/>", "has no rolesets"),
        (b'{"roleset": "a.01", "roles": []}\n{"id": 1}', "row 2: this is no roleset"),
    ],
)
def test_what_is_no_frame_file_is_refused(content, words):
    with pytest.raises(FlorpError, match=words):
        read_frames(content, "frames")


def test_json_lines_count_from_0_and_leave_out_the_end():
    (row,) = from_lines(RECORD).to_dict("records")
    assert (row["item"], row["tokens"], row["predicate"]) == ("s1#2", "The cook broke two_eggs .", "3")
    assert (row["arguments"], row["ratings"]) == ("1..2=ARG0; 4=ARG1", "1..2: volition=5,2 n/a")
    assert predicate_from_cells(row).cells().items() <= row.items()


def test_an_inclusive_end_in_json_lines_is_caught_by_its_text():
    with pytest.raises(FlorpError, match=r"in\.jsonl, row 1: .* is not its text 'The cook'"):
        from_lines(RECORD | {"arguments": [{"start": 0, "end": 1, "text": "The cook"}]})


def test_an_spr_table_includes_the_end():
    rows = argument_rows(File(SPR.encode(), "spr.tsv"), {"s 1": "The cook broke it ."}, rated_only=False)
    assert rows[["predicate", "argument", "ratings"]].to_numpy().tolist() == [
        ["3", "1..2", "volition=5,2 n/a"],
        ["3", "4", "volition=1"],
    ]
    with pytest.raises(FlorpError, match="option `sentences`"):
        argument_rows(File(SPR.encode(), "spr.tsv"), {}, rated_only=False)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"predicate": "0"}, "run from 1 to 5"),
        ({"predicate": "bit"}, "nowhere among"),
        ({"arguments": "the"}, "more than once"),
        ({"arguments": "1..2; 2"}, "share a word"),
        ({"arguments": "1..2", "ratings": "4: volition=5"}, "name no argument"),
        ({"argument": "1", "ratings": "volition=6"}, "'6' is no rating"),
    ],
)
def test_a_cell_that_could_be_misread_is_refused(cells, words):
    with pytest.raises(FlorpError, match=words):
        predicate_from_cells({"tokens": "The dog saw the cat", "predicate": "saw"} | cells)


def test_sentences_can_be_written_as_people_write_them():
    items = 'Sentence,predicate,argument\n"“The cook,” she said, “broke the eggs.”",said,the eggs\n'
    (row,) = argument_rows(File(items.encode(), "in.csv"), {}, rated_only=False).to_dict("records")
    assert (row["predicate"], row["argument"]) == ("4", "6..7")
    with pytest.raises(FlorpError, match="no argument with ratings"):
        argument_rows(File(items.encode(), "in.csv"), {}, rated_only=True)
    with pytest.raises(FlorpError, match="more than once"):
        locate("eggs", ["Eggs", "broke", "eggs."])
    assert locate("two eggs", ["(", "two", "eggs", "."]) == (2, 3)
    assert locate("the U.S.", ["in", "the", "U.S.", "."]) == (2, 3)


def test_json_lines_may_have_the_nulls_that_a_data_frame_writes():
    arguments = [{"start": 0, "end": 2, "spr2": None}, {"start": 3, "end": 4, "spr2": {"volition": None}}]
    (row,) = from_lines(RECORD | {"arguments": arguments}).to_dict("records")
    assert row["arguments"] == "1..2; 4" and "ratings" not in row
    lines = b'{"roleset": "a.01", "name": "x\\u0000", "frame_file": null, "roles": []}\r' * 2
    assert [each.name for each in read_frames(lines, "all.jsonl")] == ["x", "x"]


def test_spr1_s_roles_survive_being_saved_as_decimals():
    cells = {"Sentence.ID": "s", "Pred.Token": "1.0", "Arg.Pos": "0:1", "Arg": "0.0", "Property": "volition"}
    assert list(read_spr(pd.DataFrame([cells | {"Response": "5.0", "Applicable": "True"}]))["role"]) == [
        "ARG0"
    ]
