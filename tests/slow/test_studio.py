"""`langgraph.json`, through `langgraph dev` and the SDK."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from langchain_core.messages import convert_to_openai_messages
from langgraph_sdk import get_sync_client

from tests.kit import names, say, skill_text
from tests.model_server import model_server, warehouse_model
from tests.slow.servers import serving, until

pytestmark = pytest.mark.slow

AUTH = """
from langgraph_sdk import Auth

auth = Auth()

@auth.authenticate
async def authenticate(authorization):
    return {"identity": authorization}
"""


@contextmanager
def studio(home, more=(), **environment):
    Path("langgraph.json").write_text(
        json.dumps(json.loads((Path(__file__).parents[2] / "langgraph.json").read_text()) | dict(more))
    )
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGSMITH_TRACING": "false", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with model_server(warehouse_model) as (model, _):
        settings = {"SKILLGROVE_HOME": str(home), "SKILLGROVE_MODEL": "openai:any", **model, **quiet, **environment}
        with serving(command, settings) as url:
            yield url


def tool_results(client, question, **options):
    messages = client.runs.wait(None, "agent", input=say(question), **options)["messages"]
    return messages, [message["status"] for message in messages if message["type"] == "tool"]


def test_the_graphs_have_forms_and_can_be_run_paused_and_resumed(home, grove):
    with studio(home, SKILLGROVE_APPROVAL="always") as url, get_sync_client(url=url, api_key=None) as client:
        ids = {found["graph_id"]: found["assistant_id"] for found in client.assistants.search()}
        forms = {name: client.assistants.get_schemas(ids[name])["input_schema"]["properties"] for name in ids}
        assert (list(forms["publish"]), "description" in forms["learn"]["messages"]) == (["text"], True)
        assert list(client.assistants.get_subgraphs(ids["learn"])) == ["publish"]

        messages, cold = tool_results(client, "What is the stock of part 12?")
        grove.skills.approve(until(grove.skills.pending)[0].id)
        assert (cold, tool_results(client, "What is the stock of part 34?")[1]) == (["error", "success"], ["success"])

        again = client.runs.wait(None, "learn", input={"messages": convert_to_openai_messages(messages)})
        assert again["status"] == "nothing"

        thread = client.threads.create()["thread_id"]
        assert client.runs.wait(thread, "publish", input={"text": skill_text()})["__interrupt__"]
        assert (
            client.runs.wait(thread, "publish", command={"resume": {"approve": True, "by": "ops"}})["status"]
            == "active"
        )
    assert names(grove.skills.list()) == ["brew-tea", "stock-levels"]
    assert "Blocking call" not in Path("server.log").read_text()


def test_the_signed_in_user_sets_the_scope_whatever_the_client_claims(home, grove):
    Path("auth.py").write_text(AUTH)
    with studio(home, {"auth": {"path": "./auth.py:auth"}}) as url:
        results = []
        for user in ("u1", "u1", "u2"):
            with get_sync_client(url=url, api_key=None, headers={"Authorization": user}) as client:
                results.append(
                    tool_results(client, "What is the stock of part 12?", config={"configurable": {"user_id": "u1"}})[1]
                )
            until(grove.skills.scoped(user_id=user).list)
    assert results == [["error", "success"], ["success"], ["error", "success"]]
    assert grove.skills.list() == []
