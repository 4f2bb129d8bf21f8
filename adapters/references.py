"""Objects that are named as `module:attribute`."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from skillgrove.domain.errors import InputError, SkillgroveError


def resolve(reference: str) -> Any:
    """Modules are also looked for in the working folder. `folder/file.py:attribute` names one by its path."""
    module, _, attribute = reference.rpartition(":")
    if not module or not attribute:
        raise InputError(f"{reference!r} names no object. Write it as module:attribute, such as app.support:agent.")
    folder = Path(module).parent if module.endswith(".py") else Path()
    if (place := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, place)
    try:
        return pkgutil.resolve_name(f"{Path(module).stem if module.endswith('.py') else module}:{attribute}")
    except SkillgroveError:
        raise
    except Exception as error:
        raise InputError(f"{reference} cannot be loaded: {type(error).__name__}: {error}.") from error
