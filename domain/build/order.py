"""An order: a task, the folder that it is for, and how it is to be worked on."""

from pydantic import BaseModel

from skillgrove.domain.build.task import BuildOptions, Task
from skillgrove.domain.scope import SHARED, Scope


class Order(BaseModel):
    task: Task
    workspace: str
    options: BuildOptions
    scope: Scope = SHARED
