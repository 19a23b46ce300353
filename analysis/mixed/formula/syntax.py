"""Reading and printing the part of R's syntax that formulas use. Nothing here evaluates anything."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.errors import FlorpError

MAX_LENGTH = 5000
MAX_DEPTH = 150
# How tightly each operator binds, as in R. A sign binds between ':' and '^'.
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
BINDING = {"~": 1, "|": 2, "||": 2, "&": 3, **dict.fromkeys(COMPARISONS, 4)}
BINDING |= {"+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7, ":": 8, "^": 10}
SIGN_BINDING = 9
R_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?|\.\.(\.|\d+)|\."
)
TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
        | `(?P<quoted>[^`\\\x00-\x1f]+)`
        | (?P<text>"[^"\\\x00-\x1f]*"|'[^'\\\x00-\x1f]*')
        | (?P<symbol>\|\||%in%|[=!<>]=|[-~|+*/:^(),=<>&])
        | (?P<name>(?:[^\W\d]|\.)[\w.]*)
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        plain = re.fullmatch(r"([^\W\d_]|\.(?!\d))[\w.]*", self.name) and not R_RESERVED.fullmatch(self.name)
        return self.name if plain else f"`{escape(self.name, '`')}`"


@dataclass(frozen=True)
class Number:
    value: float

    def __str__(self) -> str:
        return f"{self.value:.15g}"


@dataclass(frozen=True)
class Text:
    """A level, in quotes."""

    text: str

    def __str__(self) -> str:
        return '"' + escape(self.text, '"') + '"'


@dataclass(frozen=True)
class Call:
    """A function, an operator or a bracket, with its arguments."""

    head: str
    args: tuple[Node, ...]

    def __str__(self) -> str:
        if self.head not in BINDING and self.head != "=":
            return f"{self.head.removeprefix('(')}({', '.join(map(str, self.args))})"
        if len(self.args) == 1:
            return f"{self.head}{self.args[0]}"
        return (self.head if self.head in ":^/" else f" {self.head} ").join(map(str, self.args))


Node = Name | Number | Text | Call


def is_comparison(node: Node) -> bool:
    """Whether the value is TRUE or FALSE, as that of I(x > 3) is."""
    match node:
        case Call("I" | "(", (inner,)):
            return is_comparison(inner)
    return isinstance(node, Call) and node.head in (*COMPARISONS, "%in%", "&", "|")


def escape(text: str, quote: str) -> str:
    """Escape text so that R reads it unchanged between the given quotes, on one line."""
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return re.sub(r"[\x00-\x1f\x7f]", lambda match: f"\\x{ord(match[0]):02x}", text)


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for argument in node.args[1:] if node.head == "=" else node.args:
            yield from walk(argument)


def names_in(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(each.name for node in nodes for each in walk(node) if isinstance(each, Name)))


def parse_expression(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise FlorpError(
            "A formula may have {max_length:,} characters at most. Shorten it.",
            code="formula_too_long",
            max_length=MAX_LENGTH,
        )
    parser = _Parser(text.strip())
    node = parser.expression(0, 0)
    parser.expect("")
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.end = text, 0
        self.advance()

    def advance(self) -> None:
        self.start = self.end
        if match := TOKEN.match(self.text, self.start):
            self.kind = str(match.lastgroup)
            self.token, self.end = match[self.kind], match.end()
        elif self.start == len(self.text):
            self.kind, self.token = "symbol", ""
        else:
            raise self.fault()

    def fault(self) -> FlorpError:
        rest = self.text[self.start :].strip()
        if not rest:
            return FlorpError(
                "The formula ends too soon. Look for an open bracket or a sign left at the end.",
                code="formula_cut_short",
            )
        return FlorpError(
            "The formula cannot be read from '{rest}'. Write it like y ~ x + (1 + x | participant), with "
            "backticks around a column name that has spaces or signs: `reading time`.",
            code="unreadable_formula",
            rest=rest[:40],
        )

    def accept(self, symbol: str) -> bool:
        found = self.kind == "symbol" and self.token == symbol
        if found:
            self.advance()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.fault()

    def expression(self, binding: int, depth: int) -> Node:
        left = self.operand(depth)
        while self.kind == "symbol" and BINDING.get(self.token, 0) > binding:
            operator, depth = self.token, depth + 1
            self.advance()
            right_binding = BINDING[operator] - 1 if operator == "^" else BINDING[operator]
            left = Call(operator, (left, self.expression(right_binding, depth)))
        return left

    def operand(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise FlorpError(
                "The formula is more than {max_depth} terms or brackets deep. Shorten it.",
                code="formula_too_deep",
                max_depth=MAX_DEPTH,
            )
        kind, token = self.kind, self.token
        if kind == "symbol" and token not in ("(", "-", "+"):
            raise self.fault()
        if kind == "number" and not math.isfinite(float(token)):
            raise self.fault()
        self.advance()
        if kind == "number":
            return Number(float(token))
        if kind == "text":
            return Text(unicodedata.normalize("NFC", token[1:-1]))
        if kind == "symbol" and token == "(":
            inner = self.expression(0, depth + 2)
            self.expect(")")
            return Call("(", (inner,))
        if kind == "symbol":
            return Call(token, (self.expression(SIGN_BINDING, depth + 1),))
        if kind == "name" and self.accept("("):
            arguments = [self.argument(depth + 2)]
            while self.accept(","):
                arguments.append(self.argument(depth + 2))
            self.expect(")")
            return Call(token, tuple(arguments))
        return Name(token)

    def argument(self, depth: int) -> Node:
        node = self.expression(0, depth)
        if isinstance(node, Name) and self.accept("="):
            truth = {"TRUE": 1.0, "T": 1.0, "FALSE": 0.0, "F": 0.0}.get(self.token)
            if truth is None:
                return Call("=", (node, self.expression(0, depth)))
            self.advance()
            return Call("=", (node, Truth(truth)))
        return node


class Truth(Number):
    def __str__(self) -> str:
        return "TRUE" if self.value else "FALSE"
