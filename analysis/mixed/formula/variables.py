"""Reading a table's columns as the numbers and factors that a formula names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import (
    MISSING_NUMBERS,
    as_labels,
    as_numbers,
    is_numeric,
    lookalikes,
    natural_order,
    require,
)
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.formula.coding import Coding, Factor, require_level
from analysis.mixed.formula.syntax import (
    BINDING,
    Call,
    Name,
    Node,
    Number,
    Text,
    is_comparison,
    names_in,
    walk,
)
from analysis.prose import some

MAX_LEVELS = 500
TRUTH = ("FALSE", "TRUE")
MOST_NUMBERED_LEVELS = 4
"""A numeric column with at most this many distinct values might be meant as a factor."""
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
COMPARE: dict[str, Callable[..., Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "&": np.logical_and,
    "|": np.logical_or,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": np.positive,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "sqrt": np.sqrt,
}
USAGE = {name: f"{name}(x)" for name in [*FUNCTIONS, "factor", "as.factor", "as.numeric"]} | {
    "relevel": 'relevel(f, ref = "level")',
    "scale": "scale(x) or scale(x, scale = FALSE)",
    "poly": "poly(x, 2), outside any other function",
    "contrast": "contrast(f) or contrast(f, 2), where the factor f has that many contrasts",
}


Value = Factor | np.ndarray


def sort_levels(levels: Iterable[str]) -> list[str]:
    """Sort numbers by size and words alphabetically, as R does in an English locale."""
    words = sorted(levels, key=lambda level: (level.casefold(), level.swapcase()))
    # Parsing numbers takes longer than a small fit, so the two simple cases are handled first.
    if all(word.isdecimal() for word in words):
        return sorted(words, key=float)
    if any(word[:1].isalpha() and word not in MISSING_NUMBERS for word in words):
        return words
    return natural_order(words) if is_numeric(pd.Series(words, dtype="str")) else words


def as_factor(column: pd.Series) -> Factor:
    codes, distinct = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    if pd.api.types.is_bool_dtype(column):
        names = ["TRUE" if value else "FALSE" for value in distinct]
    else:
        names = as_labels(pd.Series(distinct.tolist())).tolist()
    levels = names if isinstance(column.dtype, pd.CategoricalDtype) else sort_levels(set(names))
    return Factor(pd.Index(levels).get_indexer(names)[codes], tuple(levels))


class Variables:
    """The rows that are complete in the given columns, and the value of any expression on them."""

    def __init__(
        self,
        table: pd.DataFrame,
        columns: list[str],
        coding: Coding,
        labels: Collection[str] = (),
        order: Collection[str] = (),
    ) -> None:
        """`labels` names columns that are never numbers. `order` lists the response's categories."""
        require(table, *columns, *coding.named)
        self.coding = coding
        self.notes: list[str] = []
        self.factors: dict[str, Factor] = {}
        """The columns that have been read as categorical predictors."""
        self.numeric: set[str] = set()
        """The columns that hold only numbers and missing values."""
        self.numbers_read: dict[str, np.ndarray] = {}
        """The columns that have been read as numbers. Each array has its mean appended."""
        self._declared = set(coding.named)
        self._marks: dict[str, set[str]] = {}
        """For each numeric column, the words in it that count as missing values."""
        missing = {name: self._inspect(table[name], name in labels, order) for name in columns}
        self.complete = ~np.any(list(missing.values()), axis=0)
        self.table = table.loc[self.complete, columns]
        if not self.complete.all():
            counts = ", ".join(f"{name} in {gaps.sum():,}" for name, gaps in missing.items() if gaps.any())
            if self.table.empty:
                raise FlorpError(
                    "Every row has a missing value ({counts}). Leave out the empty columns.",
                    code="all_rows_missing",
                    counts=counts,
                )
            self.notes.append(
                Message(
                    "Left out {count:,} of {total:,} rows for missing values ({counts}). The model "
                    "assumes that being missing is unrelated to the response; if it is not, or many rows "
                    "are lost, fill the cells in or leave that column out.",
                    code="missing_left_out",
                    severity="note",
                    count=len(table) - len(self.table),
                    total=len(table),
                    counts=counts,
                )
            )

    def _inspect(self, column: pd.Series, is_label: bool, order: Collection[str]) -> np.ndarray:
        """Note what kind of column this is, and return where it is missing."""
        name = str(column.name)
        if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
            self._declared.add(name)
        codes, distinct = pd.factorize(column)
        if pd.api.types.is_numeric_dtype(column):
            self.numeric.add(name)
            return codes < 0
        cells = pd.Series(distinct.tolist(), dtype="str").str.strip()
        missing = (cells == "").to_numpy()
        if is_numeric(cells):
            marks = as_numbers(cells.mask(cells.str.contains("[0-9]"), "0")).isna() & ~missing
            levels = marks & ~cells.isin(MISSING_NUMBERS) & (is_label or name in self._declared)
            if not (levels | (marks & cells.isin(order))).any():
                self.numeric.add(name)
                self._marks[name] = set(cells[marks].str.lower())
                missing = missing | marks.to_numpy()
        return np.append(missing, True)[codes]

    def numbers(self, node: Node) -> np.ndarray:
        return self._with_typical(node)[:-1]

    def typical(self, node: Node) -> np.ndarray:
        """A numeric predictor's value where every column is at its mean, as one row."""
        match node:
            case Call("poly", (inner, Number(degree) | Call("=", (Name("degree"), Number(degree))))):
                return self._polynomials(node, self._with_typical(inner), degree)[-1:]
        return self._with_typical(node)[-1:]

    def _with_typical(self, node: Node) -> np.ndarray:
        with np.errstate(all="ignore"):
            result = np.broadcast_to(self._calculate(node), len(self.table) + 1).astype(float)
        values = result[:-1]
        if not np.isfinite(values).all():
            row = self.table.iloc[int(np.argmin(np.isfinite(values)))]
            cells = ", ".join(f"{name} is {row[name]}" for name in names_in(node))
            raise FlorpError(
                "{node} is undefined in row {name} ({cells}). Correct or remove such rows, or use another "
                "transformation.",
                code="undefined_value",
                node=node,
                name=row.name,
                cells=cells,
            )
        return result

    def predictor(self, node: Node) -> Value:
        match node:
            case Name(name) if self._is_categorical(name):
                return self.factor(name)
            case Call("factor" | "as.factor", (Name(name),)):
                return self.factor(name)
            case Call("relevel", (inner, Text(first) | Call("=", (Name("ref"), Text(first))))):
                factor = self.factor(inner.name) if isinstance(inner, Name) else self.predictor(inner)
                if isinstance(factor, Factor):
                    require_level(names_in(inner)[0], first, factor.levels)
                    return factor.ordered([first, *(level for level in factor.levels if level != first)])
            case Call("poly", (inner, Number(degree) | Call("=", (Name("degree"), Number(degree))))):
                return self._polynomials(node, self._with_typical(inner), degree)[:-1]
            case Call("I") if is_comparison(node):
                truth = self.numbers(node).astype(int)
                if not np.ptp(truth):
                    raise _one_level(str(node), TRUTH[truth[0]])
                return Factor(truth, TRUTH, self.coding.contrasts)
        return self.numbers(node)

    def is_mostly_numbers(self, name: str) -> bool:
        distinct = pd.Series(self.table[name].unique()).astype("str").str.replace(",", ".")
        return bool(pd.to_numeric(distinct, errors="coerce").notna().mean() > 0.5)

    def _is_categorical(self, name: str) -> bool:
        if name in self._declared:
            return True
        if name in self.numeric:
            words = self._marks.get(name, set()) & {"none", "null"}
            if words and self.table[name].nunique() <= MOST_NUMBERED_LEVELS:
                raise FlorpError(
                    "In column '{column}', '{word}' could be a level or a missing number. If it is a level, "
                    "give {--factors:{column}}. If not, empty those cells.",
                    code="level_or_missing",
                    column=name,
                    word=min(words),
                )
            return False
        if self.is_mostly_numbers(name):
            try:
                as_numbers(self.table[name])
            except FlorpError as error:
                advice = "{message} If its values are categories, name it in {--factors}."
                raise FlorpError(error.message.within(advice)) from None
            return False
        return True

    def factor(self, name: str) -> Factor:
        if name in self.factors:
            return self.factors[name]
        factor = as_factor(self.table[name])
        levels = list(factor.levels)
        if len(levels) == 1:
            raise _one_level(name, levels[0])
        if len(levels) > MAX_LEVELS:
            raise FlorpError(
                "'{name}' has {count:,} levels, and a predictor may have {max_levels}. Make it a group "
                "instead: (1 | {Name}).",
                code="too_many_levels",
                name=name,
                count=len(levels),
                max_levels=MAX_LEVELS,
                Name=Name(name),
            )
        self.notes += lookalikes(pd.Series(levels, name=name))
        self.factors[name] = self.coding.code(name, factor)
        return self.factors[name]

    def _calculate(self, node: Node) -> Any:
        match node:
            case Number(value):
                return value
            case Name(name):
                if name not in self.numbers_read:
                    values = as_numbers(self.table[name]).to_numpy()
                    self.numbers_read[name] = np.append(values, values.mean())
                return self.numbers_read[name]
            case Call("(" | "+", (inner,)):
                return self._calculate(inner)
            case Call("-", (inner,)):
                return -self._calculate(inner)
            case Call(head, (left, right)) if head in ARITHMETIC:
                return ARITHMETIC[head](self._calculate(left), self._calculate(right))
            case Call(head, (inner,)) if head in FUNCTIONS:
                return FUNCTIONS[head](self._calculate(inner))
            case Call("log", (inner, Number(base) | Call("=", (Name("base"), Number(base))))):
                return np.log(self._calculate(inner)) / np.log(base)
            case Call(head, (left, right)) if head in COMPARE or head == "%in%":
                truth = np.broadcast_to(self._compare(node, head, left, right), len(self.table))
                return np.append(truth, truth.mean())
            case Call("as.numeric", (inner,)):
                return self._as_numeric(inner)
            case Call("scale", (inner, *options)):
                return self._scale(node, self._with_typical(inner), options)
            case Call("contrast", (Name(name),)):
                return self._contrast(node, name, 1)
            case Call("contrast", (Name(name), Number(column))):
                return self._contrast(node, name, column)
        raise _misuse(node)

    def _compare(self, node: Node, operator: str, left: Node, right: Node) -> np.ndarray:
        match operator, right:
            case "%in%", Call("c", members):
                return np.any([self._compare(node, "==", left, each) for each in members], axis=0)
            case "%in%", _:
                return self._compare(node, "==", left, right)
        if not any(map(self._is_words, (left, right))):
            return COMPARE[operator](self.numbers(left), self.numbers(right))
        if operator not in ("==", "!="):
            raise FlorpError(
                "In '{node}', words can only be compared by ==, != or %in%.",
                code="words_have_no_size",
                node=node,
            )
        return COMPARE[operator](self._words(node, left, right), self._words(node, right, left))

    def _is_words(self, node: Node) -> bool:
        if not isinstance(node, Name):
            return isinstance(node, Text)
        return node.name not in self.numeric and self._is_categorical(node.name)

    def _words(self, comparison: Node, node: Node, other: Node) -> np.ndarray:
        match node, other:
            case Name(name), _:
                factor = as_factor(self.table[name])
                return np.array(factor.levels)[factor.codes]
            case Text() | Number(), Name(name):
                level = node.text if isinstance(node, Text) else str(node)
                require_level(name, level, as_factor(self.table[name]).levels)
                return np.array([level])
        raise _misuse(comparison)

    def _as_numeric(self, node: Node) -> Any:
        """Numbers stay as they are. As in R, the levels of words or of factor(x) become 1, 2, 3 and so on."""
        is_factor = isinstance(node, Call) and node.head in ("factor", "as.factor", "relevel")
        if not is_factor and not (isinstance(node, Name) and self._is_words(node)):
            return self._calculate(node)
        if not isinstance(factor := self.predictor(node), Factor):
            raise _misuse(node)
        note = Message(
            "as.numeric numbers the levels of '{name}' from 1, in the order {order}. For another order, give "
            "{--levels}.",
            code="levels_numbered",
            name=names_in(node)[0],
            order=some(factor.levels, 12),
        )
        self.notes += [] if note in self.notes else [note]
        return np.append(factor.codes, (len(factor.levels) - 1) / 2) + 1.0

    def _contrast(self, node: Node, name: str, column: float) -> np.ndarray:
        factor = self.factor(name)
        if column not in range(1, len(factor.levels)):
            raise _misuse(node)
        by_level = factor.contrasts()[0][:, int(column) - 1]
        return np.append(by_level[factor.codes], by_level.mean())

    def _scale(self, node: Node, values: np.ndarray, options: list[Node]) -> np.ndarray:
        wanted = {"center": True, "scale": True}
        for option in options:
            match option:
                case Call("=", (Name(key), flag)) if key in wanted and str(flag) in ("TRUE", "FALSE"):
                    wanted[key] = str(flag) == "TRUE"
                case _:
                    raise _misuse(node)
        values = values - values[:-1].mean() if wanted["center"] else values
        return values / np.sqrt(values[:-1] @ values[:-1] / (len(values) - 2)) if wanted["scale"] else values

    def _polynomials(self, node: Node, values: np.ndarray, degree: float) -> np.ndarray:
        if degree not in range(1, min(len(np.unique(values[:-1])), 11)):
            raise FlorpError(
                "The degree in {node} must be from 1 to 10, and below the number of values.",
                code="bad_degree",
                node=node,
            )
        powers = np.vander((values - values.mean()) / values.std(), int(degree) + 1, increasing=True)
        root = np.linalg.qr(powers[:-1], mode="r")
        columns = (powers @ np.linalg.inv(root) * np.sign(np.diag(root)))[:, 1:]
        return columns[:, 0] if degree == 1 else columns


def check_functions(*nodes: Node) -> None:
    """Refuse unknown functions. Called first, so their arguments are not reported as missing columns."""
    known = {*USAGE, *BINDING, "(", "=", "c", "cbind", "ordered", "as.ordered"}
    for each in (each for node in nodes for each in walk(node)):
        if isinstance(each, Call) and each.head not in known:
            raise _misuse(each)


def _one_level(name: str, level: str) -> FlorpError:
    return FlorpError(
        "'{name}' is '{level}' in every row used, so it can have no effect. Remove it from the formula, or "
        "include rows with its other levels.",
        code="one_level",
        name=name,
        level=level,
    )


def _misuse(node: Node) -> FlorpError:
    head = node.head if isinstance(node, Call) else ""
    if head in USAGE and "factor" not in head:
        return FlorpError(
            "'{node}' cannot be calculated. Write {usage}.",
            code="misused_function",
            node=node,
            usage=USAGE[head],
        )
    return FlorpError(
        "'{node}' cannot be calculated. A formula may use + - * / ^ and comparisons inside I(), and these "
        "functions: {usage}. For a factor's coding, give {--contrasts} or {--reference}. For anything "
        "else, add a column to the table.",
        code="unknown_function",
        node=node,
        usage=", ".join(sorted(USAGE)),
    )
