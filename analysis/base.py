"""The extension point for analyses: typed settings in, a result out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from inspect import getdoc
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, TypeVar, get_args

from pydantic import Field

from analysis.costs import Cost, Expect, allow_any
from analysis.figure_style import FigureStyle
from analysis.strict_model import Declaration
from analysis.strict_model import Names as Names

if TYPE_CHECKING:
    import pandas as pd

    from analysis.design import StudyDesign
    from analysis.results import Result

Progress = Callable[[float, str], None]
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

TableName = Annotated[str, Field(min_length=1, max_length=1000), "names a table"]
"""The type of a setting that names a second table, which the analysis then finds in `Context.tables`.
A further setting `NAME_where`, of the type `Where`, chooses that table's rows."""
Where = dict[str, str | list[str]]
TIME_COLUMNS = ("rt_ms", "rt", "reading_time")
PERSON_COLUMNS = ("participant", "rater", "annotator", "subject")
"""The usual headers of the column that says who judged."""


class Settings(Declaration):
    """An analysis's settings. Its flags, forms and study-file entry all derive from these fields."""

    seed: int = Field(default=1, ge=0)
    """Seed for everything random in the analysis."""
    figures: FigureStyle | None = None
    """The figures' titles, level names, order and width."""
    refinements: ClassVar[tuple[str, ...]] = ("figures",)
    """Settings that leave the analysis the same one. A default analysis with some of them replaces it."""

    def columns(self) -> list[str]:
        """The columns that these settings may read, so that headers in another case are found."""
        return []

    def named_columns(self) -> list[str]:
        """The columns that the caller named, without those that are read by default."""
        usual = type(self).model_construct().columns()
        return [name for name in self.columns() if name not in usual]

    def names_columns(self, key: str) -> bool:
        """Whether `columns` takes names from this setting, which is a name or a list of names."""
        probe = "probe_column"
        changed = self.model_copy(update={key: [probe] if isinstance(getattr(self, key), list) else probe})
        return probe in changed.columns()

    @classmethod
    def table_settings(cls) -> list[str]:
        """The settings whose type is `TableName`."""
        mark = get_args(TableName)[-1]
        return [
            name
            for name, each in cls.model_fields.items()
            if mark in each.metadata or TableName in get_args(each.annotation)
        ]

    def least_cost(self) -> Cost:
        """The time and memory that these settings need on even the smallest table."""
        return Cost()

    def named_tables(self) -> dict[str, str]:
        """The value of each `TableName` setting that is set."""
        return {name: named for name in self.table_settings() if (named := getattr(self, name))}


def ignore_progress(fraction: float, message: str) -> None:
    """Discard progress reports."""


@dataclass(frozen=True)
class Context:
    """What an analysis is handed beside its table."""

    study: StudyDesign | None = None
    """The design behind the table, or None for a plain file or DataFrame."""
    progress: Progress = ignore_progress
    """Takes the fraction done and a few words. It raises to cancel, so call it often."""
    map: Map = map
    """Like the built-in, in order, but perhaps on other processes or machines: give it a module-level
    function and arguments that pickle, in pieces of about a second or more."""
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The filter that the runner has applied already."""
    added: Sequence[str] = ()
    """The participants' variables that the runner added to the table as columns."""
    origin: str = ""
    """The name of the file that the table came from, if it came from one."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The selected rows of each second table, by the setting that names the table."""
    expect: Expect = allow_any
    """Takes the time and memory that the work will need at least, and raises if that is not allowed."""


@dataclass
class Intention:
    """What an analysis or a rule will do, as a preregistration states it before there is data."""

    purpose: str
    """One sentence."""
    details: list[str] = field(default_factory=list)
    formula: str = ""
    """The model's formula, if there is a model."""
    name: str = ""


S = TypeVar("S", bound=Settings)


class Analysis(Generic[S]):
    """One analysis. The first line of its docstring is its help text.

    An analysis is a folder. Its declaration.py holds this class, and stays light because the web process
    imports it. Its run.py holds the function `run`, and is imported only to run. A small analysis can
    instead be one module that overrides `run`.
    """

    settings: type[S]
    title: ClassVar[str] = ""
    """The title in pages and documents. By default the analysis's name."""
    topic: ClassVar[Literal["exclusions", "responses", "agreement", "other"]] = "other"
    """Where its results go in a report and on the dashboard. A hypothesis test goes among the models."""
    usual_columns: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """A form offers the analysis first for a table that has all the columns of one of these groups."""
    hypothesis_test: ClassVar[bool] = False
    """Runs by itself only once a study is full or closed, and is marked interim before that."""
    slow: ClassVar[bool] = False
    """Runs on the queue for long jobs."""
    sees_excluded: ClassVar[bool] = False
    """Whether the table includes excluded rows."""
    sees_repeats: ClassVar[bool] = False
    """Whether the analysis itself leaves out the times of trials that were shown more than once."""
    sees_adjudication: ClassVar[bool] = False
    """Whether `Context.study` includes the adjudicators' decisions."""
    further_sources: ClassVar[tuple[str, ...]] = ()
    """Sources whose rows the table includes beside people's, unless the caller names the sources."""
    reads_corpus: ClassVar[bool] = False
    """Whether the table holds running text, in which `NA` is a word and not a missing value."""
    works: ClassVar[tuple[str, ...]] = ()
    """The works that every result cites, as keys of `analysis.references.WORKS`."""
    needs_judgments: ClassVar[bool] = True
    """False where a study's design alone is enough, so that an empty table is no error."""

    def run(self, table: pd.DataFrame, settings: S, context: Context) -> Result:
        """Analyse the table, whose missing cells are NA. Read its columns through `analysis.columns`."""
        if not (module := self._sibling_module("run")):
            raise NotImplementedError(f"{type(self).__name__} needs a method `run`, or a run.py beside it.")
        return import_module(module).run(table, settings, context)

    def intention(self, settings: S, full_study: Callable[[], pd.DataFrame], context: Context) -> Intention:
        """Describe the analysis for a preregistration. `full_study` gives the rows, with dummy answers."""
        if module := self._sibling_module("intention"):
            return import_module(module).intention(full_study(), settings, context)
        return Intention((getdoc(self) or "").partition("\n")[0])

    def _sibling_module(self, name: str) -> str | None:
        package = type(self).__module__.rpartition(".")[0]
        return module if package and find_spec(module := f"{package}.{name}") else None
