"""Small runs, skills and agents for the tests."""

import re
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import ToolException, tool

from skillgrove.testing import ScriptedModel, lesson, tool_call

RULE = 'When calling track_parcel, write code as "PX-<code>".'
CURE = lesson(RULE, name="track parcels", description="Use when asked to track a parcel.")
ERROR = "Unknown code '{}'. Codes start with PX-."
KEY = "sk-proj-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL"


@tool
def track_parcel(code: str) -> str:
    """Find where a parcel is."""
    if not code.startswith("PX-"):
        raise ToolException(ERROR.format(code))
    return '{"place": "depot"}'


track_parcel.handle_tool_error = True


def courier(messages):
    """An agent that needs the rule, or an error, to get the code right."""
    if messages[-1].type == "tool" and messages[-1].status != "error":
        return "It is at the depot."
    code = re.findall(r"parcel (\d+)", " ".join(m.text for m in messages if m.type == "human"))[-1]
    knows = messages[-1].type == "tool" or any("PX-<code>" in message.text for message in messages)
    return tool_call("track_parcel", code=f"PX-{code}" if knows else code)


def make_agent(grove, model=None, tools=(track_parcel,), middleware=None, **options):
    return create_agent(
        model or ScriptedModel(courier), list(tools), middleware=middleware or [grove.middleware()], **options
    )


def say(text):
    return {"messages": [("user", text)]}


def config(**values):
    return {"configurable": values}


def prompt_for(grove, text, **values):
    """All that a model is sent for one request."""
    model = ScriptedModel("Done.")
    make_agent(grove, model, middleware=[grove.middleware(learn=False)]).invoke(say(text), config(**values))
    return model.prompts[0]


def step(name, result="ok", failed=False, **args):
    call = tool_call(name, **args)
    return [call, ToolMessage(result, tool_call_id=call.tool_calls[0]["id"], status="error" if failed else "success")]


def run(request, *steps, answer="Done."):
    return [HumanMessage(request), *(message for pair in steps for message in pair), AIMessage(answer)]


def recovered(code="4821", request="Track parcel {}", error=ERROR):
    failing = step("track_parcel", error.format(code), failed=True, code=code)
    return run(request.format(code), failing, step("track_parcel", '{"place": "depot"}', code=f"PX-{code}"))


def busy(request="Sort out the invoices", name="fetch_invoice", result="ok"):
    """A run that is reviewed for its number of calls."""
    return run(request, *(step(name, result, page=page) for page in range(4)))


def skill_text(name="brew-tea", description="Brew a pot of green tea.", body="- Let the water cool first."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def write_skill(
    root, name="brew-tea", description="Brew a pot of green tea.", body="- Let the water cool first.", files=()
):
    folder = Path(root, name)
    for path, content in {"SKILL.md": skill_text(name, description, body), **dict(files)}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def publish(grove, text, thread="t", **values):
    return grove.graphs.publish.invoke({"text": text}, config(thread_id=thread, **values))


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


def names(skills):
    return [skill.name for skill in skills]
