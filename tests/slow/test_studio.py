"""`langgraph.json`, through `langgraph dev` and the SDK."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from langchain_core.messages import convert_to_openai_messages
from langgraph_sdk import get_sync_client

from tests.kit import names, say, skill_text
from tests.model_server import builder_model, model_server, policy_model, warehouse_model
from tests.servers import serving, until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
AUTH = """
from langgraph_sdk import Auth

auth = Auth()

@auth.authenticate
async def authenticate(authorization):
    return {"identity": authorization}
"""


@contextmanager
def studio(home, more=(), script=warehouse_model, **environment):
    Path("langgraph.json").write_text(json.dumps(json.loads((ROOT / "langgraph.json").read_text()) | dict(more)))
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
    assert names(grove.skills.list()) == ["brew-tea", "stock-levels"]
    assert "Blocking call" not in Path("server.log").read_text()


def any_role(request):
    said = str(request["messages"])
    play = policy_model if "Larkfield" in said or "You improve" in said or "Rewrite the" in said else warehouse_model
    return (builder_model if "greeting.txt" in said else play)(request)


def test_each_graphs_example_runs_to_its_end_with_a_pause_on_the_way(home):
    Path("examples").symlink_to(ROOT / "examples")
    stops = {"learn": "review", "evolve": "race", "build": "review", "publish": "skill_store", "curate": "flag"}
    results = {}
    with studio(home, script=any_role) as url, get_sync_client(url=url, api_key=None) as client:
        found = {each["graph_id"]: each for each in client.assistants.search()}
        examples = {name: json.loads(each["description"].partition("Try: ")[2]) for name, each in found.items()}
        for name, stop in stops.items():
            form = client.assistants.get_schemas(found[name]["assistant_id"])["input_schema"]["properties"]
            assert all("description" in field for field in form.values())
            assert name == "publish" or "publish" in client.assistants.get_subgraphs(found[name]["assistant_id"])
            thread = client.threads.create()["thread_id"]
            client.runs.wait(thread, name, input=examples[name], interrupt_before=[stop])
            assert client.threads.get_state(thread)["next"] == [stop]
            results[name] = client.runs.wait(thread, name, input=None)
            if "__interrupt__" in results[name]:
                results[name] = client.runs.wait(thread, name, command={"resume": "English."})
        assert "units" in client.runs.wait(None, "agent", input=examples["agent"])["messages"][-1]["content"]
    assert [results[name]["status"] for name in list(stops)[:4]] == ["active", "active", "packaged", "active"]
    assert (results["evolve"]["verdict"], results["curate"]["changes"]) == ("improved", [])
    assert Path(".skillgrove-studio-project/greeting.txt").read_text() == "hello"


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
