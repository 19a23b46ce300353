"""Whatever they are given, our own parsers give a result or a FlorpError."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.errors import FlorpError
from analysis.formats.ibex.results import parse_ibex
from analysis.formats.tables import parse_table
from analysis.mixed.formula.terms import parse_formula
from analysis.pydantic_faults import parse
from analysis.snacs.corpus_files.parsing import read_corpus
from experiments.task_types.likert import Likert
from experiments.task_types.templates import columns_in, fill
from tests.analysis.formats import ibex_files as ibex
from tests.analysis.snacs.corpora import LEX, MISC

seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)
NUMBERS = ["0", "1", "2", "-1", "0.5", "1e999", "9" * 5000, "²", "٣", "NaN", "inf"]
ODD = [*NUMBERS, "", " ", "\n", "\n\n", "\r", "\t", "\0", "#", "_", "NULL", "é", "\u2028", "%", "%2C", "\\"]

ATOMS = st.sampled_from([*NUMBERS, "a", "b", "g", "`a b`", "``", ".", "TRUE", "'x'", "é"])
OPERATORS = st.sampled_from([*"+-*/:^|~,=<>", "||", "%in%", "==", "**", " ", "\0", "(", ")", "`", "'"])
FUNCTIONS = st.sampled_from(["", "", "-", "I", "log", "offset", "factor", "cbind"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}{}".format, inner, OPERATORS, inner) | st.builds("{}({})".format, FUNCTIONS, inner)
    ),
    max_leaves=6,
)

IBEX = ibex.text(
    ibex.HEADER,
    ibex.columns(ibex.FIELD),
    ibex.row("Form", 1, "age", "30"),
    ibex.columns(ibex.SENTENCE, ibex.QUESTION),
    ibex.row("AcceptabilityJudgment", 2, "Dogs bark%2C often."),
    ibex.row("AcceptabilityJudgment", 2, "NULL", 6, "NULL", 1500),
    ibex.columns(ibex.WORD),
    ibex.row("DashedSentence", 3, 1, "Cats", 300, "false", "Cats nap."),
    ibex.row("DashedSentence", 3, 2, "nap.", 350, "false", "Cats nap."),
    ibex.inline(ibex.QUESTION),
    ibex.row("Question", 3, "Do they?", "Yes", 1, 900, element=1),
)
PCIBEX = ibex.text(
    ibex.HEADER,
    ibex.columns([*ibex.EVENT, "verb", "Comments"]),
    ibex.trial(1, ("Scale", "rating", "Choice", 5, 2000), logged=["think"]),
    ibex.trial(
        2, ("TextInput", "word", "Final", "say", 900), ("Key", "k", "Key", "F", "Never"), logged=["x"]
    ),
)


@st.composite
def damaged(draw, text, marks):
    """The text with a few cells, marks and lines replaced, dropped or moved, and perhaps cut short."""
    random, lines = draw(st.randoms(use_true_random=True)), text.splitlines(keepends=True)
    for _ in range(random.randint(1, 4)):
        place = random.randrange(len(lines))
        pieces = re.split(f"([{re.escape(marks)}\n])", lines[place])
        pieces[random.randrange(len(pieces))] = random.choice(random.choice([ODD, pieces, marks]))
        lines[place] = random.choice(["".join(pieces)] * 4 + ["", random.choice(lines)])
    content = "".join(lines).encode()
    return content[: random.randint(0, 8 * len(content))]


@seeded
@given(st.builds("y ~ {} + ({} | g)".format, EXPRESSIONS, EXPRESSIONS) | EXPRESSIONS | st.text())
def test_a_formula_is_refused_or_can_be_written_back(text):
    try:
        formula = parse_formula(text)
    except FlorpError:
        return
    assert set(parse_formula(str(formula)).columns) == set(formula.columns)


@seeded
@given(st.text("{}{} a.0!:[\n", max_size=12) | st.text())
def test_a_template_is_refused_or_can_be_filled_and_doubled_braces_stay_text(text):
    assert fill(text.replace("{", "{{").replace("}", "}}"), {"a": "cell"}) == text
    try:
        template = parse(Likert, {"text": text}).text
    except FlorpError:
        return
    cells = {name: f"{{cell {number}}}" for number, name in enumerate(columns_in(template))}
    assert all(cell in fill(template, cells) for cell in cells.values())


@pytest.mark.parametrize("results", [IBEX, PCIBEX], ids=["ibex", "pcibex"])
def test_a_damaged_results_file_is_read_or_refused(results):
    assert len(parse_ibex(results.encode(), "results")[0]) >= 2

    @settings(seeded, max_examples=50)
    @given(damaged(results, ",.# "))
    def check(content):
        with suppress(FlorpError):
            table, _ = parse_ibex(content, "results")
            assert table.columns.is_unique

    check()


@pytest.mark.parametrize("corpus", [LEX, MISC], ids=["columns", "misc"])
def test_a_damaged_corpus_is_read_or_refused(corpus):
    @settings(seeded, max_examples=50)
    @given(damaged(corpus.decode(), "\t\t:|=.-"))
    def check(content):
        with suppress(FlorpError):
            assert all(sentence.cells() for sentence in read_corpus(content, "c.conllulex").sentences)
        with suppress(FlorpError):
            assert parse_table(content, "c.conllulex").columns.is_unique

    check()
