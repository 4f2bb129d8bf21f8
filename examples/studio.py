"""What `langgraph.json` serves: the demo agent and the graphs, over a library of their own."""

import os

from skillgrove import Grove, chat_model
from skillgrove.examples.home import demo_model
from skillgrove.examples.policy import assistant as policy
from skillgrove.examples.warehouse import assistant

model = chat_model(demo_model())
grove = Grove(model, home=os.environ.get("SKILLGROVE_HOME") or ".skillgrove-studio")

agent = assistant(model, [grove.middleware()])
policy_agent = policy.assistant(model, [policy.middleware(grove)])
learn = grove.graphs.for_server("learn")
evolve = grove.graphs.for_server("evolve")
build = grove.graphs.for_server("build")
publish = grove.graphs.for_server("publish")
curate = grove.graphs.for_server("curate")
