"""Finding task types: each is the module of its name in this package."""

import pkgutil
from functools import cache
from importlib import import_module
from inspect import isabstract
from pathlib import Path

from analysis.errors import FlorpError, suggestion
from experiments.task_types.base import TaskType


class UnknownTask(FlorpError, ValueError):
    pass


@cache
def _module_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]


def is_task(name: object) -> bool:
    """Unlike `task_names`, this imports no other task's module."""
    return name in _module_names() and bool(_defined_in(name))


def task_names() -> list[str]:
    return list(filter(is_task, _module_names()))


def get_task_type(name: str) -> type[TaskType]:
    if not is_task(name):
        raise UnknownTask(
            "there is no task '{name}'. {hint}",
            code="no_such_task",
            name=name,
            hint=suggestion(name, task_names()),
        )
    return _defined_in(name)[0]


@cache
def _defined_in(name: str) -> list[type[TaskType]]:
    module = import_module(f"{__package__}.{name}")
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    own = [each for each in classes if each.__module__ == module.__name__]
    return [each for each in own if issubclass(each, TaskType) and not isabstract(each)]
