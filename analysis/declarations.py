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
    )
