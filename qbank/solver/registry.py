"""The functions that formulas may call.

Each solver module offers the names in its `__all__`, less any trailing underscore. An installed
package adds its own through the `qbank.functions` entry-point group.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

import qbank.solver
from qbank.errors import QbankError

Function: TypeAlias = Callable[..., Any]


@cache
def built_in() -> dict[str, Function]:
    functions: dict[str, Function] = {}
    for found in pkgutil.walk_packages(qbank.solver.__path__, "qbank.solver."):
        if found.name == "qbank.solver.exact_array":
            continue  # importing it would load NumPy, and it offers no functions
        module = import_module(found.name)
        for name in getattr(module, "__all__", ()):
            functions[name.rstrip("_")] = getattr(module, name)
    return functions


def find_function(name: str) -> Function | None:
    return built_in().get(name) or _installed(name)


def _installed(name: str) -> Function | None:
    from importlib.metadata import entry_points

    for entry in entry_points(group="qbank.functions", name=name):
        try:
            function: Function = entry.load()
        except (ImportError, AttributeError) as error:
            raise QbankError(
                f"The installed function '{name}' ({entry.value}) could not be loaded: {error}. "
                "Reinstall the package that provides it."
            ) from error
        return function
    return None
