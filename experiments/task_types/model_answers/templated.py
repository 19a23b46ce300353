"""For a task whose prompts a researcher can rewrite, and give guidelines to. See prompted.py first."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import TypeAdapter, ValidationError, field_validator

from analysis.errors import FlorpError, InvalidValue, suggestion
from analysis.formats.text import decode
from experiments.task_types.base import Read
from experiments.task_types.model_answers.prompted import Prompted
from experiments.task_types.templates import Input, Template, columns_in, fill

MOST_CHARACTERS = 200_000


class Templated(Prompted):
    """Inherit this in place of TaskType, and fill `default_templates`. In `converse`:

        interview.system = self.guidelines_text if interview.settings.guidelines else ""
        heard = yield from interview.ask(self.template("one_arg", sentence=…, roles=…), read_role)

    A task that overrides `read_resources` returns `super().read_resources(read) | its own`. The files are
    frozen with the version, so a model that is asked after an edit counts as another respondent.
    """

    templates: Annotated[dict[str, str], Input("texts")] = {}
    """For language models: text files that replace the built-in prompts, each under the prompt's name."""
    guidelines: Annotated[str | None, Input("text")] = None
    """For language models: a text file of guidelines, to serve as the system prompt."""

    default_templates: ClassVar[Mapping[str, str]] = {}
    """The prompts by name. {name} is filled in and {{ is a brace. A researcher's prompt may omit names."""

    @field_validator("templates")
    @classmethod
    def _names_are_known(cls, templates: dict[str, str]) -> dict[str, str]:
        for name in templates:
            if name not in cls.default_templates:
                raise InvalidValue(
                    "there is no prompt '{name}'. {hint}",
                    code="no_such_prompt",
                    name=name,
                    hint=suggestion(name, cls.default_templates),
                )
        return templates

    def read_resources(self, read: Read) -> dict[str, Any]:
        own = {name: self._read_template(read, name, path) for name, path in self.templates.items()}
        resources = {"templates": own, "guidelines": self.guidelines and _text_in(read, self.guidelines)}
        return {name: found for name, found in resources.items() if found}

    def _read_template(self, read: Read, name: str, path: str) -> str:
        text, known = _text_in(read, path), columns_in(self.default_templates[name])
        try:
            TypeAdapter(Template).validate_python(text)
        except ValidationError as error:
            raise FlorpError(
                "In {path}, {error}", code="bad_template", path=path, error=error.errors()[0]["ctx"]["error"]
            ) from None
        for used in columns_in(text):
            if used not in known:
                raise FlorpError(
                    "In {path}, nothing fills {{{used:.40}}}. {hint} For a brace, write it twice.",
                    code="unknown_placeholder",
                    path=path,
                    used=used,
                    hint=suggestion(used, known),
                )
        return text

    @property
    def guidelines_text(self) -> str:
        """The study's guidelines, or "" if it has none."""
        return self._resources.get("guidelines", "")

    def template(self, name: str, /, **values: str) -> str:
        """The researcher's template of this name, or else the task's, filled in."""
        return fill(self._resources.get("templates", {}).get(name, self.default_templates[name]), values)


def _text_in(read: Read, path: str) -> str:
    file = read(path)
    text = "\n".join(decode(file.content, file.name).splitlines()).strip()
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise FlorpError(
            "{name} should hold 1 to {most_characters:,} characters, but has {count:,}.",
            code="bad_length",
            name=file.name,
            most_characters=MOST_CHARACTERS,
            count=len(text),
        )
    return text
