"""Each chunk's length, frequency, surprisal and other covariates."""

import math
import unicodedata

import pandas as pd

from analysis.base import Context
from analysis.columns import as_labels, as_numbers, first_present
from analysis.errors import FlorpError, suggestion
from analysis.prose import some
from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.declaration import ELEMENT_COLUMNS, TEXT_COLUMNS, ReadingTimesSettings
from analysis.word_frequencies import language_of, words_in, zipf

UNITS = {
    "length": "character",
    "frequency": "Zipf unit",
    "surprisal": "bit",
    "position": "chunk",
    "trial": "trial",
}


def predictors(
    chunk_times: ChunkTimes, models: pd.DataFrame, settings: ReadingTimesSettings, context: Context
) -> pd.DataFrame:
    """A column for each covariate, and a row for each chunk. `models` holds the language models' rows."""
    chunks, rows, columns = chunk_times.chunks, chunk_times.rows, {}
    for name in settings.all_covariates:
        is_elsewhere = name == "surprisal" and (settings.surprisal_table or settings.model)
        if name in ("position", "trial"):
            columns[name] = chunks["element" if name == "position" else "order"].astype(float)
        elif is_own_column(chunk_times, name) and not is_elsewhere:
            columns[name] = as_numbers(rows[name]).set_axis(chunks.index)
        elif name == "surprisal":
            columns[name] = _surprisal(chunk_times, context.tables.get("surprisal_table", models), settings)
        elif name in UNITS:
            columns[name] = _of_the_words(chunks["text"], name, settings.language)
        else:
            raise FlorpError(
                "There is no covariate '{name}', and no column of that name that holds anything. {hint}",
                code="no_such_covariate",
                name=name,
                hint=suggestion(name, [*UNITS, *map(str, rows.columns)]),
            )
        if columns[name].isna().all():
            raise FlorpError(
                "The table does not give the covariate '{name}'. Add a column of that name.",
                code="no_such_covariate",
                name=name,
            )
    return pd.DataFrame(columns)


def is_own_column(chunk_times: ChunkTimes, name: str) -> bool:
    return name not in ("position", "trial") and bool(first_present(chunk_times.rows, name))


def _of_the_words(texts: pd.Series, name: str, language: str | None) -> pd.Series:
    distinct = list(texts.dropna().unique())
    if name == "length":
        # An accent that is typed as a character of its own takes no room.
        values = [float(sum(unicodedata.category(each) != "Mn" for each in text)) for text in distinct]
    else:
        language = language_of(texts.dropna().head(2000), language)
        # Punctuation that stands alone is as familiar as the commonest words.
        values = [zipf(text, language) if words_in(text) else 7.0 for text in distinct]
    return texts.map(dict(zip(distinct, values, strict=True))).astype(float)


def _surprisal(chunk_times: ChunkTimes, other: pd.DataFrame, settings: ReadingTimesSettings) -> pd.Series:
    """Look each chunk up in a model's rows or in a second table."""
    element = first_present(other, *filter(None, [settings.element, *ELEMENT_COLUMNS]))
    if not (element and first_present(other, "surprisal", "score")):
        raise FlorpError(
            "Nothing gives the chunks' surprisal. Have a causal model read the study with `florp ask`, add a "
            "column 'surprisal', or name a table with 'element' and 'surprisal' in {--surprisal-table}.",
            code="no_surprisal",
        )
    other = _one_model(other[other[element].notna()], settings.model)
    rows, keys = chunk_times.rows, _shared_keys(chunk_times, other)
    numbers = as_numbers(other[element])
    theirs = pd.DataFrame({key: as_labels(other[key]).fillna("") for key in keys})
    theirs["element"] = numbers + int(numbers.min() == 0)
    has_bits, text = first_present(other, "surprisal"), first_present(other, *TEXT_COLUMNS)
    theirs["bits"] = as_numbers(other["surprisal"]) if has_bits else -as_numbers(other["score"]) / math.log(2)
    theirs["their_text"] = as_labels(other[text]) if text else None
    theirs = theirs.dropna(subset="bits")
    # A model that read a sentence on two lists may differ from itself by rounding.
    spread = theirs.groupby([*keys, "element"])["bits"].transform(lambda bits: bits.max() - bits.min())
    if (spread > 0.01).any():
        raise FlorpError(
            "Row {row} gives one of several surprisals for the same {keys} and chunk. Keep one for each.",
            code="several_surprisals",
            row=spread.idxmax(),
            keys=", ".join(keys),
        )
    ours = pd.DataFrame({key: as_labels(rows[key]).fillna("").to_numpy() for key in keys})
    ours["element"] = chunk_times.chunks["element"].astype(float)
    found = ours.merge(theirs.drop_duplicates([*keys, "element"]), "left", [*keys, "element"])
    pairs = pd.DataFrame({"ours": chunk_times.chunks["text"], "theirs": found["their_text"]}).dropna()
    for at, one, another in pairs.drop_duplicates().itertuples():
        if words_in(one.casefold()) != words_in(another.casefold()):
            raise FlorpError(
                "Row {row} was read as '{ours}', but its surprisal is for '{theirs}'. Score the same "
                "sentences, divided into the same chunks.",
                code="other_chunks",
                row=rows.index[at],
                ours=one,
                theirs=another,
            )
    return found["bits"]


def _one_model(other: pd.DataFrame, wanted: str | None) -> pd.DataFrame:
    names = list(other["model"].dropna().unique()) if "model" in other else []
    if wanted is None and len(names) > 1:
        raise FlorpError(
            "Several models give surprisals: {names}. Choose one with {--model}.",
            code="which_model",
            names=some(names),
        )
    if wanted is not None and wanted not in names:
        hint = suggestion(wanted, names) if names else "No row names a model."
        raise FlorpError(
            "No surprisal is from the model '{name}'. {hint}", code="no_such_model", name=wanted, hint=hint
        )
    return other if wanted is None else other[other["model"] == wanted]


def _shared_keys(chunk_times: ChunkTimes, other: pd.DataFrame) -> list[str]:
    """The columns that say, in both tables, which sentence a chunk is from."""
    table_columns = chunk_times.table_columns

    def shared(*names: str) -> list[str]:
        return [
            name for name in dict.fromkeys(names) if name in chunk_times.rows and first_present(other, name)
        ]

    if shared("stimulus"):
        # A model need not read a new version again, if the sentences are the same.
        has_versions = shared("version") and other["version"].nunique() > 1
        return shared("stimulus", "question", *(["version"] if has_versions else []))
    if keys := shared(table_columns.item) and shared(table_columns.item, "condition", *table_columns.factors):
        return keys
    if keys := shared("sentence"):
        return keys
    raise FlorpError(
        "The table of surprisals needs the column '{item}' and the conditions' columns, or 'sentence'.",
        code="no_shared_keys",
        item=table_columns.item,
    )
