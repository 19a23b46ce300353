"""What a study file says about a block's lists, generated items and trial order."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, StringConstraints, Tag, model_validator

from analysis.base import Declaration
from analysis.errors import InvalidValue
from analysis.pydantic_faults import key_named
from experiments.lists.table_file import TableFile

MAX_LISTS = 10_000
KEYS_OF_DESIGN: dict[str, list[str]] = {
    "all": [],
    "latin_square": [],
    "given": ["column"],
    "split": ["count", "balance", "never_repeat", "copies"],
}


def _listed(value: Any) -> Any:
    if value is None:
        return []
    return [value] if isinstance(value, str | int | float) else value


def _number_or_column(value: Any) -> Any:
    if isinstance(value, str) and not re.fullmatch(r"[-+]?[0-9.]*", value.strip()):
        return value.strip()
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}(\.0*)?", str(value).strip()):
        raise InvalidValue(
            "should be a whole number from 1, or the name of a column of such numbers.", code="wrong_value"
        )
    return int(float(value))


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[list[Name], BeforeValidator(_listed)]
Groups = Annotated[list[Names], BeforeValidator(_listed)]


class ListDesign(Declaration):
    """How a block's rows are divided into lists."""

    design: Literal["all", "latin_square", "given", "split"] = "all"
    """`all` makes one list, `given` reads lists from a column, and `split` has Florp divide the rows."""
    item: Name | None = None
    """The column that says which rows are versions of each other."""
    factors: Names = []
    """The columns whose levels make up a row's condition."""
    between_participants: Names = []
    """Factors of which each participant gets one level, also in other blocks that name them here."""
    between_items: Names = []
    """Factors of which each item has one level. A Latin square rotates the others within each level."""
    column: Name | None = None
    """For `given`: the column that names each row's list."""
    count: int | None = Field(default=None, ge=1, le=MAX_LISTS)
    """For `split`: the number of lists, which groups of participants share evenly."""
    balance: Groups = []
    """For `split`: columns, or groups of them, whose levels are spread evenly over lists, to within one."""
    never_repeat: Groups = []
    """For `split`: groups of columns whose combination appears at most once on a list."""
    copies: Annotated[int | str, BeforeValidator(_number_or_column)] = 1
    """For `split`: how many different lists each row is on, or the column that says so for each row."""

    @model_validator(mode="before")
    @classmethod
    def _default_item(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("design") == "latin_square" and data.get("item") is None:
            return {**data, "item": "item"}
        return data

    @model_validator(mode="after")
    def _keys_fit_design(self) -> Self:
        for owner, key in ((owner, key) for owner, keys in KEYS_OF_DESIGN.items() for key in keys):
            if owner != self.design and getattr(self, key) != ListDesign.model_fields[key].default:
                raise InvalidValue(
                    "{key} belongs to {key design:{owner}}, but the design here is '{design}'. "
                    "Change the design, or remove {key}.",
                    code="key_of_other_design",
                    key=key_named(key),
                    owner=owner,
                    design=self.design,
                )
        if self.design == "latin_square" and not self.all_factors:
            raise InvalidValue(
                "A Latin square needs {key factors}, the columns that hold each row's condition.",
                code="missing_factors",
            )
        if self.design == "latin_square" and self.item in self.all_factors:
            raise InvalidValue(
                "'{item}' is the item column, so it cannot also be one of the factors.",
                code="item_as_factor",
                item=self.item,
            )
        if self.design == "given" and self.column is None:
            raise InvalidValue(
                "The design 'given' needs {key column}, the column that names each row's list.",
                code="missing_list_column",
            )
        if self.design == "split" and self.count is None:
            raise InvalidValue(
                "The design 'split' needs {key count}, the number of lists.", code="missing_count"
            )
        if self.count is not None and isinstance(self.copies, int) and self.copies > self.count:
            raise InvalidValue(
                "{key copies:{copies}} cannot hold with {key count:{count}}, because a row is never "
                "twice on one list. Lower {key copies} or raise {key count}.",
                code="copies_above_count",
                copies=self.copies,
                count=self.count,
            )
        return self

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        groups = [(key, group) for key in ("balance", "never_repeat") for group in getattr(self, key)]
        if empty := [key for key, group in groups if not group]:
            raise InvalidValue(
                "{key} has an empty group. Name its columns, as in [[verb, frame]].",
                code="empty_group",
                key=key_named(empty[0]),
            )
        if both := [name for name in self.between_participants if name in self.between_items]:
            raise InvalidValue(
                "'{column}' is in both {key between_participants} and {key between_items}. If each group of "
                "people has its own items, keep it in {key between_participants} alone.",
                code="between_both",
                column=both[0],
            )
        factors = [(key, getattr(self, key)) for key in ("factors", "between_participants", "between_items")]
        for key, names in [*factors, *groups]:
            if doubled := [name for name in names if names.count(name) > 1]:
                raise InvalidValue(
                    "{key} names the column '{column}' twice. Remove one.",
                    code="column_twice",
                    key=key_named(key),
                    column=doubled[0],
                )
        return self

    @property
    def all_factors(self) -> list[str]:
        """The design's factors, in the order in which their levels make up a condition."""
        return list(dict.fromkeys([*self.factors, *self.between_participants, *self.between_items]))

    @property
    def within_lists(self) -> list[str]:
        """The factors that vary on one list."""
        return [name for name in self.all_factors if name not in self.between_participants]

    def columns(self) -> list[str]:
        """Every column that the design names, once each."""
        grouped = [name for group in self.balance + self.never_repeat for name in group]
        names = [self.item, *self.all_factors, self.column, *grouped, self.copies]
        return list(dict.fromkeys(name for name in names if isinstance(name, str)))


def _shape_of_words(words: Any) -> str:
    if isinstance(words, dict | TableFile):
        return "TableFile"
    return "path" if isinstance(words, str) else "listed"


class Generate(Declaration):
    """Items made from a list of words."""

    generate: Literal["pairs", "triads"]
    """Every pair of the words, or every triad."""
    words: Annotated[
        Annotated[list[str], Tag("listed")]
        | Annotated[str, Tag("path")]
        | Annotated[TableFile, Tag("TableFile")],
        Discriminator(_shape_of_words),
    ]
    """The words, or the path of a table that holds them."""
    column: Name | None = None
    """The column of that table that holds the words."""
    ordered: bool = False
    """Whether each order of the same words is an item of its own."""

    @model_validator(mode="after")
    def _column_needs_table(self) -> Self:
        if self.column is not None and isinstance(self.words, list):
            raise InvalidValue(
                "{key column} is for words in a table, but these are listed here. Remove {key column}.",
                code="column_without_table",
            )
        return self


class Order(Declaration):
    """The order of a block's trials. Attention checks count as fillers."""

    fixed: bool = False
    """Keep the tables' order for everyone, with fillers spread evenly among the targets."""
    max_run: int | None = Field(default=None, ge=1)
    """The most targets of one condition in a row."""
    fillers_between: int = Field(default=0, ge=0)
    """The fewest fillers between two targets."""
    fillers_first: int = Field(default=0, ge=0)
    """The fewest fillers before the first target."""
    break_every: int | None = Field(default=None, ge=1)
    """Offer a break each time this many trials are done."""
    break_page: str | None = None
    """A Markdown file to show at each break."""

    @model_validator(mode="before")
    @classmethod
    def _one_word_will_do(cls, data: Any) -> Any:
        return {"fixed": data == "fixed"} if data in ("fixed", "random") else data

    @model_validator(mode="after")
    def _page_needs_breaks(self) -> Self:
        if self.break_page is not None and self.break_every is None:
            raise InvalidValue(
                "{key break_page} needs {key break_every}, the number of trials between breaks.",
                code="page_without_breaks",
            )
        return self
