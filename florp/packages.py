"""Keeps a researcher's own analysis.py, or the like, from hiding Florp's package of that name."""

import sys
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import NoReturn

PACKAGES = ("analysis", "experiments", "annotation_site")


def claim_packages() -> None:
    """Import Florp's own packages, wherever they stand on the search path."""
    home = Path(__file__).parent.parent
    for name in PACKAGES:
        ours = PathFinder.find_spec(name, [str(home)])
        if ours is None or ours.loader is None:
            continue
        first = sys.modules[name].__spec__ if name in sys.modules else find_spec(name)
        origin = first and first.origin
        if origin and Path(origin).resolve() == Path(str(ours.origin)).resolve():
            continue
        advice = f"Florp has a package named '{name}', so {origin} cannot be imported beside it. Rename it."
        if name in sys.modules:
            raise ImportError(advice)
        sys.modules[name] = module = module_from_spec(ours)
        ours.loader.exec_module(module)
        vars(module)["__getattr__"] = partial(_explain, advice)


def _explain(advice: str, attribute: str) -> NoReturn:
    raise AttributeError(f"There is no '{attribute}' here. {advice}")
