import os
import signal
import subprocess
import sys

import pytest

from skillgrove import Grove
from skillgrove.domain.edits import rules
from tests.faults.workloads import add_rules, assert_sound, contents, freeze_in_a_review, review, serve_by_forking
from tests.kit import RULE, make_agent, say
from tests.servers import until

WORDS = [
    [f"{colour}{metal}" for metal in ("tin", "iron", "gold")]
    for colour in ["red", "blue", "green", "pink", "grey", "teal", "plum", "sand"]
]


def test_a_worker_that_wakes_after_its_lease_changes_nothing(set_up, spawn, tmp_path):
    settings = set_up()
    with Grove(**settings, workers=0) as grove:
        make_agent(grove).invoke(say("Track parcel 1"))
        sleeper = spawn(freeze_in_a_review, settings, tmp_path / "frozen")
        until((tmp_path / "frozen").exists)
        (other := spawn(review, settings)).join(90)
        assert other.exitcode == 0
        assert RULE in grove.skills.get("track-parcels").body
        grove.skills.refresh()
        before = contents(grove, but=["spend", "toolsets"])

        os.kill(sleeper.pid, signal.SIGCONT)
        sleeper.join(90)
        assert sleeper.exitcode == 0
        assert contents(grove, but=["spend", "toolsets"]) == before
        assert grove.metrics().usage["cure"].calls == 2  # its tokens were spent all the same


@pytest.mark.parametrize("forking", [False, True], ids=["started apart", "forked by a server"])
def test_eight_processes_update_one_skill_and_lose_nothing(set_up, spawn, capfd, forking):
    settings = {**set_up(), "lease_seconds": 30}
    if forking:
        processes = [spawn(serve_by_forking, settings, WORDS)]
    else:
        processes = [spawn(add_rules, settings, own) for own in WORDS]
    for process in processes:
        process.join(180)
        assert process.exitcode == 0
    with Grove(**settings) as grove:
        learned = {rule.split()[2] for rule in rules(grove.skills.get("invoices").body)}
        assert learned - {"first"} == {word for own in WORDS for word in own}
        assert_sound(grove, {"invoices": len(learned)})
        assert grove.metrics().traces >= 2 * len(learned) - 1
    assert "locked" not in capfd.readouterr().err


def test_a_forked_child_can_run_async_rollouts():
    script = (
        "import asyncio, os, signal; from skillgrove.adapters.awaiting import finished; finished(asyncio.sleep(0))\n"
        "if not os.fork(): signal.alarm(20); os._exit(finished(asyncio.sleep(0, 7)))\n"
        "raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 7
