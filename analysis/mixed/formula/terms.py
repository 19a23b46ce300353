"""A model formula in lme4's notation, expanded into terms by Wilkinson and Rogers's rules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.errors import FlorpError
from analysis.mixed.formula.syntax import (
    COMPARISONS,
    Call,
    Name,
    Node,
    Number,
    Text,
    names_in,
    parse_expression,
)

MAX_TERMS = 512
Term = tuple[Node, ...]


def label(term: Term) -> str:
    return ":".join(map(str, term))


@dataclass(frozen=True)
class Terms:
    """One side of a formula: main effects first, and each term's variables in order of appearance."""

    intercept: bool
    terms: tuple[Term, ...]
    written: str = field(default="", compare=False)
    """The text that the terms were parsed from, if any. It is used for display."""

    @property
    def variables(self) -> list[Node]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    def __str__(self) -> str:
        return self.written or " + ".join([str(int(self.intercept)), *map(label, self.terms)])


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary together over the levels of a group."""

    effects: Terms
    group: Term

    @property
    def name(self) -> str:
        return ":".join(names_in(*self.group))

    def __str__(self) -> str:
        return f"({self.effects} | {label(self.group)})"


@dataclass(frozen=True)
class Formula:
    response: Node
    fixed: Terms
    offsets: tuple[Node, ...]
    random: tuple[RandomTerm, ...]
    double_bar: tuple[Node, ...] = ()
    """The variables that were written before a ||."""

    @property
    def predictors(self) -> list[Node]:
        slopes = [variable for term in self.random for variable in term.effects.variables]
        return list(dict.fromkeys([*self.fixed.variables, *slopes]))

    @property
    def group_columns(self) -> list[str]:
        return names_in(*(piece for term in self.random for piece in term.group))

    @property
    def columns(self) -> list[str]:
        named = names_in(self.response, *self.predictors, *self.offsets)
        return list(dict.fromkeys([*named, *self.group_columns]))

    def __str__(self) -> str:
        """Write the formula with every || and / in its random terms expanded, so any R package reads it."""
        offsets = [f"offset({offset})" for offset in self.offsets]
        return f"{self.response} ~ " + " + ".join(map(str, [self.fixed, *offsets, *self.random]))


def parse_formula(text: str) -> Formula:
    tree = parse_expression(text)
    if not isinstance(tree, Call) or tree.head != "~":
        raise FlorpError(
            "The formula needs a response, a ~ and predictors: y ~ x + (1 | participant).",
            code="formula_without_tilde",
        )
    fixed: list[tuple[str, Node]] = []
    offsets: list[Node] = []
    random: list[RandomTerm] = []
    double_bar: list[Node] = []
    for sign, piece in _summands(tree.args[1]):
        match sign, piece, _unbracket(piece):
            case "+", Call("offset", (offset,)), _:
                offsets.append(offset)
            case "+", Call("("), Call("|" | "||" as bar, (left, right)):
                effects = _terms(left)
                double_bar += effects.variables if bar == "||" else []
                pieces = split_terms(effects) if bar == "||" else [effects]
                random += [RandomTerm(each, group) for group in _groups(right) for each in pieces]
            case _:
                fixed.append((sign, piece))
    for term in random:
        if not term.effects.intercept and not term.effects.terms:
            raise FlorpError(
                "The random term {term} is empty. For an intercept, write (1 | {name}).",
                code="empty_random_term",
                term=term,
                name=term.name,
            )
        if random.count(term) > 1:
            raise FlorpError(
                "The formula has the random term {term} twice. Remove one.",
                code="random_term_twice",
                term=term,
            )
    return Formula(tree.args[0], _terms(_sum(fixed)), tuple(offsets), tuple(random), tuple(double_bar))


def split_terms(effects: Terms) -> list[Terms]:
    """Split the effects into one random term each, as || does."""
    intercept = [Terms(True, ())] if effects.intercept else []
    return intercept + [Terms(False, (term,)) for term in effects.terms] or [effects]


def _summands(node: Node) -> list[tuple[str, Node]]:
    match node:
        case Call("+" | "-" as sign, (left, right)):
            return [*_summands(left), (sign, right)]
    return [("+", node)]


def _sum(pieces: list[tuple[str, Node]]) -> Node:
    if not pieces or pieces[0][0] == "-":
        pieces = [("+", Number(1)), *pieces]
    total = pieces[0][1]
    for sign, piece in pieces[1:]:
        total = Call(sign, (total, piece))
    return total


def _unbracket(node: Node) -> Node:
    return _unbracket(node.args[0]) if isinstance(node, Call) and node.head == "(" else node


def _groups(node: Node) -> list[Term]:
    match _unbracket(node):
        case Name() | Call("factor" | "as.factor", (Name(),)):
            return [(Name(names_in(node)[0]),)]
        case Call(":", (left, right)):
            return [a + b for a in _groups(left) for b in _groups(right)]
        case Call("/", (left, right)):
            outer = _groups(left)
            return [inner + outer[0] for inner in _groups(right)] + outer
    raise FlorpError(
        "'{node}' cannot be a group. After a | write a column, a:b for their combinations, or a/b for b "
        "within a. Give crossed groups a term each: (1 | a) + (1 | b).",
        code="bad_group",
        node=node,
    )


def _terms(node: Node) -> Terms:
    expansion = _Expansion()
    terms = sorted(expansion.expand(node), key=len)
    ordered = tuple(tuple(variable for variable in expansion.variables if variable in term) for term in terms)
    return Terms(expansion.intercept, ordered, str(node))


class _Expansion:
    def __init__(self) -> None:
        self.intercept = True
        self.variables: dict[Node, None] = {}

    def expand(self, node: Node, adding: bool = True) -> list[frozenset[Node]]:
        match node:
            case Number(0 | 1 as value):
                self.intercept = bool(value) == adding
                return []
            case Call("(" | "+", (inner,)):
                return self.expand(inner, adding)
            case Call("-", (inner,)):
                self.expand(inner, not adding)
                return []
            case Call("-", (left, right)):
                kept, removed = self.expand(left, adding), self.expand(right, not adding)
                return [term for term in kept if term not in removed]
            case Call("^", (base, Number(power))) if power >= 1 and power == int(power):
                product = terms = self.expand(base, adding)
                for _ in range(min(int(power), len(terms)) - 1):
                    product = _distinct(a | b for a in terms for b in product)
                return product
            case Call("+" | ":" | "*" | "/" | "%in%" as operator, (left, right)):
                return _combine(operator, self.expand(left, adding), self.expand(right, adding))
            case Call("|" | "||" | "offset"):
                raise FlorpError(
                    "'{node}' is out of place. Add each offset, and each random term in its own brackets, "
                    "with a plus: y ~ x + (1 | participant).",
                    code="misplaced_term",
                    node=node,
                )
            case Call(head) if head in (*COMPARISONS, "&"):
                raise FlorpError(
                    "'{node}' is not a term. Put a comparison inside I(), as in I(age > 30).",
                    code="not_a_term",
                    node=node,
                )
            case Number() | Text() | Call("~" | "^"):
                raise FlorpError(
                    "'{node}' is not a term. Put arithmetic inside I(), as in I(x^2).",
                    code="not_a_term",
                    node=node,
                )
        self.variables[node] = None
        return [frozenset([node])]


def _combine(
    operator: str, left: list[frozenset[Node]], right: list[frozenset[Node]]
) -> list[frozenset[Node]]:
    if operator == "+":
        return _distinct(left + right)
    if operator == "/":
        return _distinct(left + [term.union(*left) for term in right])
    if operator == "%in%":
        return _distinct(term.union(*right) for term in left)
    products = _distinct(a | b for a in left for b in right)
    return products if operator == ":" else _distinct(left + right + products)


def _distinct(terms: Iterable[frozenset[Node]]) -> list[frozenset[Node]]:
    distinct = list(dict.fromkeys(terms))
    if len(distinct) > MAX_TERMS:
        raise FlorpError(
            "The formula expands to more than {max_terms} terms. Use fewer interactions.",
            code="too_many_terms",
            max_terms=MAX_TERMS,
        )
    return distinct
