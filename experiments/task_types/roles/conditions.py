"""What can vary when a language model is asked about roles and properties."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import model_validator

from analysis.base import Declaration
from analysis.errors import FlorpError, suggestion
from analysis.roles.properties import FALSE, INAPPLICABLE, SETS, TRUE

NO_PROPERTIES = "none"


class PropertyCondition(Declaration):
    properties: str = "all"
    """Which properties: all, a set (spr1, spr2 or shared), or names joined by +, as in volition+sentient."""
    allow_na: bool = False
    """Whether a property can be n/a, beside true and false."""
    guidelines: bool = False
    """Whether the block's `guidelines` are the system prompt."""
    examples: bool = False
    """For one_arg and sprl: whether two made-up examples show the form of a reply. Small models need them."""

    @property
    def values(self) -> tuple[str, ...]:
        return (TRUE, FALSE, INAPPLICABLE) if self.allow_na else (TRUE, FALSE)

    def chosen(self, own: Mapping[str, str], known: Mapping[str, str]) -> dict[str, str]:
        """Return the chosen properties with their statements. `own` are the block's properties."""
        named = {NO_PROPERTIES: (), "all": tuple(own), **SETS}
        names = named.get(self.properties, self.properties.split("+"))
        if unknown := [name for name in names if name not in known]:
            raise FlorpError(
                "There is no property '{unknown:.40}'. {hint}",
                code="no_such_property",
                unknown=unknown[0],
                hint=suggestion(unknown[0], [*named, *known]),
            )
        return {name: known[name] for name in names}


class RoleCondition(PropertyCondition):
    design: Literal["one_arg", "all_args", "pipeline", "sprl"] = "one_arg"
    """One role a prompt, all roles at once, every step from the bare sentence, or properties alone."""
    properties: str = NO_PROPERTIES
    """Which properties: none, all, a set (spr1, spr2, shared), or names with +, as in volition+sentient."""
    property_source: Literal["gold", "predicted"] | None = None
    """Whether the model is given the gold properties or predicts them. By default gold only for one_arg."""
    oracle: bool = False
    """For pipeline: whether each step goes on from the right answer, whatever the model said."""
    rated_only: bool = False
    """Whether to ask only about the arguments that have ratings."""

    @model_validator(mode="after")
    def _reset_unused_settings(self) -> Any:
        changes: dict[str, Any] = {"oracle": self.oracle and self.design == "pipeline"}
        changes["examples"] = self.examples and self.design in ("one_arg", "sprl")
        if self.design == "sprl":
            properties = "all" if self.properties == NO_PROPERTIES else self.properties
            changes |= {"properties": properties, "property_source": "predicted"}
        elif self.properties == NO_PROPERTIES:
            changes |= {"property_source": None, "allow_na": False}
        elif not self.property_source:
            changes["property_source"] = "gold" if self.design == "one_arg" else "predicted"
        vars(self).update(changes)
        return self
