"""What the crash tests run in other processes. `python doomed.py HOME WHEN` records a run, and then dies."""

import os
import signal
import sys
import threading

from langchain_core.callbacks import BaseCallbackHandler

from skillgrove import Grove
from skillgrove.testing import ScriptedModel
from tests.kit import CURE, make_agent, say


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class DieAfter(BaseCallbackHandler):
    """Kills the process when a node has done its work, and before that is checkpointed."""

    def __init__(self, node):
        self.node, self.run_id = node, None

    def on_chain_start(self, serialized, inputs, *, run_id, name=None, **kwargs):
        self.run_id = run_id if name == self.node else self.run_id

    def on_chain_end(self, outputs, *, run_id, **kwargs):
        if run_id == self.run_id:
            die()


def main(home, when):
    hanging = ScriptedModel(lambda _: threading.Event().wait())
    grove = Grove(hanging if when in ("exit", "term") else ScriptedModel(CURE), home=home, callbacks=[DieAfter(when)])
    make_agent(grove).invoke(say("Track parcel 1"))
    if when == "term":
        os.kill(os.getpid(), signal.SIGTERM)
    if when == "exit":
        while not hanging.requests:
            threading.Event().wait(0.01)
        return
    grove.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
