"""pandas, NumPy and Arrow, imported at their first use.

Whatever the web pages import takes them from here, so that an idle server is spared their memory.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["np", "pa", "pc", "pd"]


class _OnDemand:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(import_module(self._module), name))
        return found


if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc
else:
    np, pd, pa, pc = map(_OnDemand, ("numpy", "pandas", "pyarrow", "pyarrow.compute"))
