"""Finds the code that a name such as "package.module:Class" stands for."""

import pkgutil
from typing import Any

from attacks.errors import InputError


def is_plugin(name: str) -> bool:
    return ":" in name


def resolve(path: str, field: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot load {path}: {error}.", field) from error
