"""The coding analysis: a sheet of suggestions, and how they compare with the codings that a table has."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.base import Context
from analysis.coding import lexicon
from analysis.coding.codes import Code, Confirmed
from analysis.coding.declaration import CodingSettings
from analysis.coding.from_table import CodedRow, commonest_codes, has_codings, read_rows
from analysis.coding.scoring import CLAIMS, score
from analysis.coding.sheet import sheet_of
from analysis.coding.suggesting import NOT_ENGLISH, Suggester, Suggestion
from analysis.coding.tally import Tally
from analysis.columns import as_text, require
from analysis.design import Blank
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.results import Result
from analysis.rows.rows_to_analyse import NothingToAnalyse

USUAL_PLACEHOLDER = "florp"
Suggestions = Mapping[str, Suggestion | None]


def run(table: pd.DataFrame, settings: CodingSettings, context: Context) -> Result:
    require(table, settings.value or "response", *filter(None, [settings.sentence, settings.placeholder]))
    table = _typed_rows(
        table.assign(response=as_text(table[settings.value or "response"])), settings, context
    )
    tally = Tally(
        (*pair, times) for pair, times in Counter(_answers_with_blanks(table, settings, context)).items()
    )
    if not tally.counts:
        raise NothingToAnalyse("There are no typed answers to code.", code="no_typed_answers")
    suggestions = Suggester(tally).suggest_all(list(tally.counts), context.progress)
    rows, faults = read_rows(table) if has_codings(table) else ([], [])
    confirmed, warnings = commonest_codes(rows)
    result = Result(warnings=warnings + _warnings(tally, suggestions))
    if faults:
        result.warnings.append(
            Message(
                "Some codings could not be read, and count as unconfirmed. The first is {fault}",
                code="unreadable_codings",
                fault=faults[0],
            )
        )
    made = [each for each in suggestions.values() if each]
    result.summary = {
        "answers": tally.total,
        "distinct": len(tally.counts),
        "confirmed": len(confirmed),
        "suggested": len(made),
        "suggested_corrections": sum(
            bool(each and each.code.corrected != key) for key, each in suggestions.items()
        ),
        "suggested_nonwords": sum(each.code.nonword for each in made),
        "suggested_nonverbs": sum(each.code.nonverb for each in made),
    }
    result.paragraph = _paragraph(result.summary)
    if any(suggestions[answer] for answer in confirmed):
        _compare(result, suggestions, confirmed, rows)
        if "nonverb" not in table.columns:
            result.warnings.append(
                Message(
                    "The table has no column 'nonverb', so only a word with no lemma counts as one. If "
                    "nonverbs were given lemmas too, disregard the figures for nonverbs and lemmas.",
                    code="no_nonverb_column",
                )
            )
    result.tables["codings"] = sheet_of(
        tally, suggestions, {key: Confirmed(each) for key, each in confirmed.items()}
    )
    return result


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return as_text(table[name]).fillna("") if name in table.columns else pd.Series("", index=table.index)


def _typed_rows(table: pd.DataFrame, settings: CodingSettings, context: Context) -> pd.DataFrame:
    table = table[table["response"].notna()]
    if settings.value:
        return table
    if context.study is None:
        return table[(_column(table, "option") == "") & (_column(table, "kind") != "questionnaire")]
    typed = {(each.block, each.question) for each in context.study.questions if each.scale.typed}
    if not typed:
        raise FlorpError(
            "This study asks for no typed words, so there is nothing to code.", code="no_typed_answers"
        )
    return table.loc[[key in typed for key in zip(table["block"], _column(table, "question"), strict=True)]]


def _answers_with_blanks(
    table: pd.DataFrame, settings: CodingSettings, context: Context
) -> list[tuple[str, Blank]]:
    known = context.study.blanks if context.study else {}
    language = next((blank.language for blank in known.values()), "en")
    names = (
        "response",
        "stimulus",
        "question",
        settings.sentence or "sentence",
        settings.placeholder or "placeholder",
    )
    given = []
    for text, stimulus, question, *shown in zip(
        *(_column(table, name).tolist() for name in names), strict=True
    ):
        usual = known.get((stimulus, question)) or Blank(shown[0], shown[1] or USUAL_PLACEHOLDER, language)
        sentence = shown[0] if settings.sentence else usual.sentence
        placeholder = shown[1] if settings.placeholder else usual.placeholder
        given.append((text, Blank(sentence, placeholder, settings.language or usual.language)))
    return given


def _warnings(tally: Tally, suggestions: Suggestions) -> list[str]:
    guessed = [answer for answer, suggestion in suggestions.items() if suggestion]
    warnings: list[str] = [NOT_ENGLISH] if len(guessed) < len(suggestions) else []
    strange = sum(tally.counts[answer] for answer in guessed if not lexicon.is_familiar(answer))
    if 2 * strange > sum(tally.counts[answer] for answer in guessed):
        warnings.append(
            Message(
                "Most of these answers are no English words. If they are in another language, disregard the "
                "suggestions, and set `language`.",
                code="not_english",
            )
        )
    if guessed and not any(blank.sentence for blank in tally.answers_to):
        warnings.append(
            Message(
                "The table has no column 'sentence', so words copied from a sentence cannot be told.",
                code="no_sentence_column",
            )
        )
    return warnings


def _compare(
    result: Result, suggestions: Suggestions, confirmed: Mapping[str, Code], rows: Sequence[CodedRow]
) -> None:
    ours = {answer: suggestion.code for answer, suggestion in suggestions.items() if suggestion}
    types = [(answer, ours[answer], code, 1) for answer, code in confirmed.items() if answer in ours]
    tokens = [(row.answer, ours[row.answer], row.code, row.times) for row in rows if row.answer in ours]
    scores = [
        {"coding": point, "by": by, **score(point, compared)}
        for point in CLAIMS
        for by, compared in (("type", types), ("token", tokens))
    ]
    result.tables["precision_recall"] = pd.DataFrame(scores)
    for each in scores[::2]:
        for figure, whose in (("precision", "suggested"), ("recall", "confirmed")):
            result.summary[f"{each['coding']}_{figure}"] = each[figure]
            if each[figure] is None:
                result.warnings.append(
                    Message(
                        "No {coding} was {whose}, so its {figure} is undefined.",
                        code="undefined_figure",
                        coding=each["coding"],
                        whose=whose,
                        figure=figure,
                    )
                )
    same = sum(suggested == code for _, suggested, code, _ in types)
    if same == len(types):
        result.warnings.append(
            Message(
                "Every confirmed coding is the suggestion. If the suggestions were accepted unread, "
                "precision and recall say nothing.",
                code="suggestions_unchanged",
            )
        )
    result.paragraph += (
        f" The suggestion was the confirmed coding for {same:,} of {len(types):,} distinct answers."
    )


def _paragraph(summary: Mapping[str, int]) -> str:
    answers = counted(summary["answers"], "typed answer")
    forms = counted(summary["distinct"], "distinct form")
    opening = f"The {answers} had {forms}."
    if not summary["suggested"]:
        return opening
    return (
        f"{opening} Without reference to the true words, Florp suggested another spelling for "
        f"{summary['suggested_corrections']:,} of these, and marked {summary['suggested_nonwords']:,} as "
        f"nonwords and {summary['suggested_nonverbs']:,} as nonverbs, using the lexicons of pyspellchecker "
        "and LemmInflect."
    )
