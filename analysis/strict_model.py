"""The base of everything that a researcher writes down."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Names = Annotated[
    list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names or [])
]
"""A list of names. A single name is accepted as a list of one."""


class Declaration(BaseModel):
    """A model of what a researcher writes down. Unknown keys are errors, and instances are immutable."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def skip_descriptions() -> None:
    """Leave out the descriptions of the settings that are declared from now on.

    Reading them from the source takes a third of a short command's time, and only help and forms show them.
    """
    Declaration.model_config["use_attribute_docstrings"] = False
