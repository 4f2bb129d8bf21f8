"""What the command line and the graph are pointed at. As a script, it evolves and dies at the nth call."""

import os
import signal
import sys
from pathlib import Path

from skillgrove import Grove
from tests.evolve_kit import SIGN, evolve, learner, signs

run = signs


def main(last_call):
    calls = []

    def counted(what, result):
        calls.append(what)
        if len(calls) == last_call:
            os.kill(os.getpid(), signal.SIGKILL)
        with Path("calls.log").open("a") as log:
            print(what, file=log)
        return result

    with Grove(learner(lambda _: counted("analyst", SIGN)), home="home") as grove:
        report = evolve(grove, run=lambda text, case: counted("rollout", signs(text, case)), concurrency=1)
        print(report.verdict, report.usage.rollouts, len(grove.skills.history("notes")))


if __name__ == "__main__":
    main(int(sys.argv[1]))
