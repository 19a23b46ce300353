"""What the two tasks about arguments share: their properties, and being put to a language model."""

from typing import Any

from analysis.errors import FlorpError
from analysis.roles.predicates import PREDICATE, ROLE, SENSE, SPANS
from analysis.roles.properties import SETS, STATEMENTS
from experiments.task_types.base import File, Read
from experiments.task_types.model_answers.prompted import Interview
from experiments.task_types.model_answers.templated import Templated
from experiments.task_types.roles.rows import table_in
from experiments.task_types.templates import FileName, columns_in

MAX_PROPERTIES = 100


class AboutArguments(Templated):
    own_properties: FileName | None = None
    """Proto-role properties of your own: a table with the columns property and statement."""

    annotates = True

    def read_resources(self, read: Read) -> dict[str, Any]:
        resources = super().read_resources(read)
        if self.own_properties:
            # As pairs, since a database need not keep an object's keys in order.
            resources["statements"] = [
                list(pair) for pair in _statements_in(read(self.own_properties)).items()
            ]
        return resources

    @property
    def statements(self) -> dict[str, str]:
        """The statement of each property that the block asks about."""
        return dict(self._resources.get("statements", ())) or {
            name: STATEMENTS[name] for name in SETS["spr2"]
        }

    def begin(self, interview: Interview) -> dict[str, str]:
        """Set the system prompt, and return the condition's statements. The pages for people are left out,
        since they explain the keyboard."""
        if interview.settings.guidelines and not self.guidelines:
            raise FlorpError(
                "The block has no guidelines. Name their text file with the option {key guidelines}.",
                code="no_guidelines",
            )
        interview.system = self.guidelines_text if interview.settings.guidelines else ""
        return interview.settings.chosen(
            self.statements, STATEMENTS | dict(self._resources.get("statements", ()))
        )


def _statements_in(file: File) -> dict[str, str]:
    table = table_in(file, "property", "statement")
    if not {"property", "statement"} <= set(table.columns) or not 0 < len(table) <= MAX_PROPERTIES:
        raise FlorpError(
            "{name} needs the columns property and statement, and 1 to {max_properties} rows.",
            code="bad_property_table",
            name=file.name,
            max_properties=MAX_PROPERTIES,
        )
    statements: dict[str, str] = {}
    for number, typed, text in zip(table.index, table["property"], table["statement"], strict=True):
        at, name = f"{file.name}, row {number}:", "_".join(typed.lower().split())
        if not name.replace("_", "").isalnum() or name in (*statements, SENSE, ROLE, PREDICATE, SPANS):
            raise FlorpError(
                "{at} give the property a name of its own, in letters, digits and _.",
                code="bad_property_name",
                at=at,
            )
        statements[name] = text.strip() or STATEMENTS.get(name, "")
        if not statements[name] or set(columns_in(text)) - {"argument", "predicate"}:
            raise FlorpError(
                "{at} write a statement, with no braces but {{argument}} and {{predicate}}.",
                code="bad_statement",
                at=at,
            )
    return statements
