"""Turn a role's template into messages."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

_TURN = "<!-- user -->"
_templates = Environment(
    loader=PackageLoader("skillgrove.prompts", ""), undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)


def prompt(role: str, **values: object) -> list[BaseMessage]:
    """The role's system message, which holds no values from a run, and its user message."""
    system, user = _templates.get_template(f"{role}.md").render(values).split(_TURN, 1)
    return [SystemMessage(system.strip()), HumanMessage(user.strip())]
