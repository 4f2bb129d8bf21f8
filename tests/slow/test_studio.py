"""`langgraph.json`, through `langgraph dev` and the SDK."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from langchain_core.messages import convert_to_openai_messages
from langgraph_sdk import get_sync_client

from skillgrove.examples.policy.demo import TO_LEARN, V0
from tests.kit import names, say, skill_text
from tests.model_server import builder_model, model_server, policy_model, warehouse_model
from tests.servers import serving, until

pytestmark = pytest.mark.slow

AUTH = """
from langgraph_sdk import Auth

auth = Auth()

@auth.authenticate
async def authenticate(authorization):
    return {"identity": authorization}
"""


@contextmanager
def studio(home, more=(), script=warehouse_model, **environment):
    Path("langgraph.json").write_text(
        json.dumps(json.loads((Path(__file__).parents[2] / "langgraph.json").read_text()) | dict(more))
    )
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGSMITH_TRACING": "false", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with model_server(script) as (model, _):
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
        assert "__error__" not in client.runs.wait(None, "curate", input={})
    assert names(grove.skills.list()) == ["brew-tea", "stock-levels"]
    assert "Blocking call" not in Path("server.log").read_text()


def test_evolve_runs_to_its_end(home, grove):
    grove.skills.add(V0)
    request = {"skill": "staff-policy", "cases": str(TO_LEARN), "agent": "skillgrove.examples.studio:policy_agent"}
    with studio(home, script=policy_model) as url, get_sync_client(url=url, api_key=None) as client:
        [found] = client.assistants.search(graph_id="evolve")
        assert (
            "description" in client.assistants.get_schemas(found["assistant_id"])["input_schema"]["properties"]["cases"]
        )
        result = client.runs.wait(None, "evolve", input=request)
    assert (result["verdict"], grove.runs.report(result["run_id"]).status) == ("improved", "active")


def test_build_pauses_for_an_answer_and_runs_to_its_end(home, tmp_path):
    request = {
        "goal": "Write a greeting.",
        "workspace": str(tmp_path / "project"),
        "verify": ["grep hello greeting.txt"],
    }
    with studio(home, script=builder_model) as url, get_sync_client(url=url, api_key=None) as client:
        thread = client.threads.create()["thread_id"]
        assert client.runs.wait(thread, "build", input=request)["__interrupt__"][0]["value"]["question"]
        assert client.runs.wait(thread, "build", command={"resume": "English."})["status"] == "packaged"
    assert (tmp_path / "project/greeting.txt").read_text() == "hello"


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
