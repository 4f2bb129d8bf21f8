"""KILLS is the number of kills on each set-up, shared among the four graphs."""

import itertools
import os
import random
import shutil

import pytest

from skillgrove import Grove
from tests.faults.workloads import WORKLOADS, assert_sound, work_until

KILLS = int(os.environ.get("KILLS", "4"))


@pytest.mark.parametrize("name", WORKLOADS)
def test_after_kills_at_random_points_nothing_is_lost_or_written_twice(name, set_up, spawn, tmp_path):
    if name == "build" and not shutil.which("bwrap"):
        pytest.skip("It needs bubblewrap.")
    workload, tally, due = WORKLOADS[name], tmp_path / "steps", KILLS // len(WORKLOADS)

    def scenario(last_steps):
        """Returns how many of the kills came before the work was done."""
        settings, killed = set_up(), 0
        shutil.rmtree(tmp_path / "project", ignore_errors=True)
        with Grove(**settings, workers=0) as grove:
            workload.accept(grove, tmp_path)
        for last_step in (*last_steps, 0):
            (process := spawn(work_until, name, settings, last_step, tally)).join(120)
            if process.exitcode == 0:
                break
            assert process.exitcode == -9, last_steps
            killed += 1
        with Grove(**settings, workers=0) as grove:
            assert_sound(grove, workload.check(grove, tmp_path))
        return killed

    scenario([])
    steps = int(tally.read_text())
    for seed in itertools.count():
        chance = random.Random(f"{name} {seed}")
        due -= scenario([chance.randint(1, steps), chance.randint(1, steps // 2)][:due])
        if not due:
            break
