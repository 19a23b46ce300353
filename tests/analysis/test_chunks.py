import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.chunks import Chunk, parse_chunks, plain_text, write_chunks
from analysis.errors import FlorpError


@pytest.mark.parametrize(
    ("text", "chunks", "plain"),
    [
        ("  The cat\n sat. ", ["The", "cat", "sat."], "The cat sat."),
        ("Mr.\xa0Lee sat", ["Mr.\xa0Lee", "sat"], "Mr.\xa0Lee sat"),
        ("The  cat | sat down. |", ["The cat", "sat down."], "The cat sat down."),
        ("The cat|sat down.", ["The cat", "sat down."], "The cat sat down."),
        ("The | un|happy | cat", ["The", "un", "happy", "cat"], "The unhappy cat"),
        ("猫が|[verb：寝た]|。", ["猫が", "寝た", "。"], "猫が寝た。"),
        ("我 ｜ 喜欢 ｜ Florp", ["我", "喜欢", "Florp"], "我喜欢Florp"),
        ("แมว|นอน", ["แมว", "นอน"], "แมวนอน"),
        ("고양이가|잤다", ["고양이가", "잤다"], "고양이가 잤다"),
        ("החתול [verb: ישן].", ["החתול", "ישן."], "החתול ישן."),
        (r"a \[sic\] b\|c d\e", ["a", "[sic]", "b|c", r"d\e"], r"a [sic] b|c d\e"),
        (" | ", [], ""),
    ],
)
def test_a_text_is_divided_into_words_or_at_its_bars(text, chunks, plain):
    found = parse_chunks(text)
    assert [chunk.text for chunk in found] == chunks
    assert plain_text(found) == plain


def test_a_region_names_every_chunk_that_it_touches():
    assert parse_chunks("Kim [main verb: has left], then [end:slept].") == [
        Chunk("Kim"),
        Chunk("has", "main verb", True),
        Chunk("left,", "main verb", True),
        Chunk("then", "", True),
        Chunk("slept.", "end", True),
    ]
    phrases = parse_chunks("Kim | who [verb: has | left] at 9:30 | slept")
    assert [chunk.region for chunk in phrases] == ["", "verb", "verb", ""]


@pytest.mark.parametrize(
    ("text", "code", "named"),
    [
        ("a [verb: b c", "unclosed_region", "'verb'"),
        ("a [verb: b [noun: c]]", "unclosed_region", "'verb'"),
        ("a b] c", "unopened_region", "'a b]'"),
        ("a [b] c", "unnamed_region", "'[b] c'"),
        ("a [verb: ] c", "empty_region", "'verb'"),
        ("[x: a] [y: b] | c", "chunk_in_two_regions", "'a b'"),
        ("[x: a] b [x: c]", "repeated_region", "'x'"),
    ],
)
def test_faulty_brackets_are_named(text, code, named):
    with pytest.raises(FlorpError) as caught:
        parse_chunks(text)
    assert caught.value.message.code == code
    assert named in str(caught.value)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("ab猫 []|｜\\:", min_size=1), min_size=1, max_size=4), st.booleans())
def test_written_chunks_are_read_back(texts, bars):
    texts = [" ".join(text.split()) or "a" for text in texts]
    assert [chunk.text for chunk in parse_chunks(write_chunks(texts, bars=bars))] == texts


def test_the_parser_imports_nothing_heavy():
    code = "import sys, analysis.chunks; sys.exit(bool({'numpy', 'pandas', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
