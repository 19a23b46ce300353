"""Where a judgment can come from."""

from collections.abc import Iterable
from typing import Literal, get_args

from analysis.errors import FlorpError, suggestion

Source = Literal["human", "simulated", "imported", "model"]
SOURCES: tuple[str, ...] = get_args(Source)
PEOPLE = ("human", "imported")


def read_sources(texts: Iterable[str]) -> list[str]:
    """The sources named in texts such as `human,imported` or `all`."""
    names = [name.strip().lower() for text in texts for name in text.split(",")]
    for name in names:
        if name not in (*SOURCES, "all"):
            raise FlorpError(
                "There is no source '{name}'. {hint}",
                code="no_such_source",
                name=name,
                hint=suggestion(name, [*SOURCES, "all"]),
            )
    return list(SOURCES) if "all" in names else names
