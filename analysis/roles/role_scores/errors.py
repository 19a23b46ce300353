"""Wrong answers in their sentences, as a table and as a page to browse."""

from collections.abc import Callable, Mapping, Sequence
from html import escape

import pandas as pd

from analysis.messages import Message
from analysis.roles.predicates import parse_span

MOST_ERRORS = 20_000
COLUMNS = ["respondent", "question", "gold", "said", "sentence", "outcome", "reply"]
_STYLE = """
body { max-width: 55rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.6 system-ui, sans-serif }
summary { cursor: pointer } details details, li { margin: .3rem 0 .3rem 1.2rem } mark { background: #faecd2 }
b { color: #0e6660 } small { display: block; color: #5b6465; white-space: pre-wrap }"""
Sentences = Mapping[str, Sequence[str]]


def some_errors(scored: Sequence[pd.DataFrame], warnings: list[str]) -> pd.DataFrame:
    """Collect the wrong answers. Past the limit, keep equally many for each respondent and question."""
    rows = pd.concat([each[~each["right"]] for each in scored], ignore_index=True)
    if len(rows) > MOST_ERRORS:
        warnings.append(
            Message(
                "Of the {count:,} errors, {most_errors:,} are listed. Choose others with {--where}.",
                code="errors_cut_short",
                count=len(rows),
                most_errors=MOST_ERRORS,
            )
        )
        rows = rows.loc[
            rows.groupby(["who", "question"]).cumcount().nsmallest(MOST_ERRORS).index.sort_values()
        ]
    return rows


def _marked(row: pd.Series, sentences: Sentences, text: Callable[[str], str], marks: Sequence[str]) -> str:
    if row.sentence not in sentences:
        return text(f"{row.sentence}, predicate {row.predicate}, argument {row.span}")
    words = list(map(text, sentences[row.sentence]))
    words[row.predicate - 1] = marks[0] + words[row.predicate - 1] + marks[1]
    if span := parse_span(row.span):
        words[span.first - 1] = marks[2] + words[span.first - 1]
        words[span.last - 1] += marks[3]
    return " ".join(words)


def error_table(errors: pd.DataFrame, sentences: Sentences) -> pd.DataFrame:
    marked = [_marked(row, sentences, str, "**[]") for row in errors.itertuples()]
    return errors.assign(respondent=errors["who"], said=errors["value"], sentence=marked)[COLUMNS]


def error_page(errors: pd.DataFrame, sentences: Sentences) -> str:
    """Group the errors by respondent, with the commonest kind first."""

    def item(row: pd.Series) -> str:
        reply = (
            f"<small>Reply ({escape(row.outcome)}): {escape(row.reply[:600])}</small>" if row.reply else ""
        )
        sentence = _marked(row, sentences, escape, ("<b>", "</b>", "<mark>", "</mark>"))
        return f"<li dir=auto>{sentence}{reply}</li>"

    def folded(title: str, count: int, content: str) -> str:
        return f"<details><summary>{escape(title)} ({count:,})</summary>{content}</details>\n"

    sections = []
    for who, theirs in errors.groupby("who", sort=False):
        kinds = sorted(theirs.groupby(["question", "gold", "value"]), key=lambda kind: -len(kind[1]))
        lists = (
            folded(
                f"{question}: {said or 'no answer'} for {gold}",
                len(rows),
                f"<ol>{''.join(map(item, rows.itertuples()))}</ol>",
            )
            for (question, gold, said), rows in kinds
        )
        sections.append(folded(str(who), len(theirs), "".join(lists)))
    head = f"<!doctype html><html lang=en><meta charset=utf-8><title>Errors</title><style>{_STYLE}</style>"
    key = (
        "<p>The <b>predicate</b> and the <mark>argument</mark> are marked.</p>"
        if sections
        else "<p>There are none.</p>"
    )
    return f"{head}\n<h1>Errors</h1>{key}\n{''.join(sections)}</html>\n"
