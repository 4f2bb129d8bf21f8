"""Agents that get better at their job, and can show it.

```python
grove = Grove("openai:gpt-5-mini")
agent = create_agent(model, tools, middleware=[grove.middleware()])
```
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skillgrove.adapters.cases.reader import read_cases as read_cases
    from skillgrove.adapters.models import chat_model as chat_model
    from skillgrove.adapters.traces.reader import read_traces as read_traces
    from skillgrove.domain.budget import Budget as Budget
    from skillgrove.domain.build.report import BuildReport as BuildReport
    from skillgrove.domain.build.task import BuildOptions as BuildOptions
    from skillgrove.domain.build.task import Subtask as Subtask
    from skillgrove.domain.build.task import Task as Task
    from skillgrove.domain.curation import CurateReport as CurateReport
    from skillgrove.domain.errors import ConflictError as ConflictError
    from skillgrove.domain.errors import HarnessError as HarnessError
    from skillgrove.domain.errors import InputError as InputError
    from skillgrove.domain.errors import ModelCallError as ModelCallError
    from skillgrove.domain.errors import NotFoundError as NotFoundError
    from skillgrove.domain.errors import SettingsError as SettingsError
    from skillgrove.domain.errors import SkillgroveError as SkillgroveError
    from skillgrove.domain.errors import StoreError as StoreError
    from skillgrove.domain.errors import WorkspaceError as WorkspaceError
    from skillgrove.domain.evolve.answers import Answer as Answer
    from skillgrove.domain.evolve.cases import Case as Case
    from skillgrove.domain.evolve.options import EvolveOptions as EvolveOptions
    from skillgrove.domain.evolve.report import EvolveReport as EvolveReport
    from skillgrove.domain.payback import Stats as Stats
    from skillgrove.domain.recipes.recipe import Recipe as Recipe
    from skillgrove.domain.revision import Finding as Finding
    from skillgrove.domain.revision import Proposal as Proposal
    from skillgrove.domain.revision import Revision as Revision
    from skillgrove.domain.settings import Settings as Settings
    from skillgrove.domain.signals import DefaultPolicy as DefaultPolicy
    from skillgrove.domain.signals import Signals as Signals
    from skillgrove.domain.skill import Skill as Skill
    from skillgrove.domain.trace import Outcome as Outcome
    from skillgrove.domain.trace import Trace as Trace
    from skillgrove.domain.trial import Trial as Trial
    from skillgrove.domain.views.dossier import Dossier as Dossier
    from skillgrove.grove import Grove as Grove
    from skillgrove.standalone import evolve_text as evolve_text

_MODULES = {
    "adapters.cases.reader": "read_cases",
    "adapters.models": "chat_model",
    "adapters.traces.reader": "read_traces",
    "domain.errors": "ConflictError HarnessError InputError ModelCallError NotFoundError SettingsError "
    "SkillgroveError StoreError WorkspaceError",
    "domain.build.report": "BuildReport",
    "domain.build.task": "BuildOptions Subtask Task",
    "domain.evolve.answers": "Answer",
    "domain.curation": "CurateReport",
    "domain.payback": "Stats",
    "domain.views.dossier": "Dossier",
    "domain.recipes.recipe": "Recipe",
    "domain.trial": "Trial",
    "domain.budget": "Budget",
    "domain.evolve.cases": "Case",
    "domain.evolve.options": "EvolveOptions",
    "domain.evolve.report": "EvolveReport",
    "domain.revision": "Finding Proposal Revision",
    "domain.settings": "Settings",
    "domain.signals": "DefaultPolicy Signals",
    "domain.skill": "Skill",
    "domain.trace": "Outcome Trace",
    "grove": "Grove",
    "standalone": "evolve_text",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    """Import a name when it is first used, so that `skillgrove --help` loads none of them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'skillgrove' has no attribute {name!r}")
    return getattr(import_module(f"skillgrove.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
