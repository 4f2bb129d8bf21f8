"""Builds, and is killed when the given role is asked for the given time."""

import os
import signal
import sys

from skillgrove import Grove
from tests.build_kit import MET, as_told, build, crew

role, last = sys.argv[1], [int(sys.argv[2])]


def dying(name, reply):
    def answer(prompt):
        last[0] -= name == role
        if not last[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        print(name, flush=True)
        return reply(prompt)

    return answer


model = crew(dying("executor", as_told), auditor=dying("auditor", lambda _: MET))
with Grove(model, home="home", workers=0) as grove:
    print(build(grove, "project", subtasks=["Write a.txt", "Write b.txt"], verify=["cat a.txt b.txt"]).status)
