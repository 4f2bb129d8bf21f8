"""What `langgraph.json` serves: the demo agent and the graphs, over libraries of their own."""

import os

from skillgrove import Grove, chat_model
from skillgrove.examples.home import demo_model
from skillgrove.examples.policy import assistant as policy
from skillgrove.examples.policy.demo import V0
from skillgrove.examples.warehouse import assistant

home, model = os.environ.get("SKILLGROVE_HOME") or ".skillgrove-studio", chat_model(demo_model())
grove = Grove(model, home=home)
agent = assistant(model, [grove.middleware()])
learn = grove.graphs.for_server("learn")
build = grove.graphs.for_server("build")
publish = grove.graphs.for_server("publish")
curate = grove.graphs.for_server("curate")

# The flawed skill that there is to evolve is kept away from the other agent.
policies = Grove(model, home=f"{home}-evolve", sources=[V0])
policy_agent = policy.assistant(model, [policy.middleware(policies)])
evolve = policies.graphs.for_server("evolve")
