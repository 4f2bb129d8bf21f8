"""Recording and workers under load, with scripted models: `python -m benchmarks.load record workers memory`.

SKILLGROVE_DATABASE and SKILLGROVE_TEMPORAL choose the set-up. Give it a database that is there for this alone.
"""

import argparse
import multiprocessing
import tempfile
import time
from pathlib import Path
from threading import Thread

from langchain.agents import create_agent
from langchain_core.messages import BaseMessage

from benchmarks.serving import look_up, one_tool
from skillgrove import Grove
from skillgrove.testing import ScriptedModel, lesson

RUNS, LONG_RUNS, JOBS = 5_000, 100_000, 48
SKILL = "---\nname: brew-tea\ndescription: Brew a pot of green tea.\n---\n\n- Let the water cool.\n"


def runner(grove: Grove, reply: object):
    """Each run is served a skill. The scripted model would keep every request."""
    grove.graphs.publish.invoke({"text": SKILL}, {"configurable": {"thread_id": "skill"}})
    agent = create_agent(model := ScriptedModel(reply), [look_up], middleware=[grove.middleware()])

    def run(number: int) -> None:
        config = {"configurable": {"thread_id": number, "user_id": number % 5_000}}
        agent.invoke({"messages": [("user", f"Brew pot {number} of green tea")]}, config)
        model.requests.clear()

    return run


def record(home: str) -> None:
    """The time is the whole run's: LangGraph, serving, recording, and the background's count of uses."""
    for shape, reply in (("an answer alone", "Done."), ("one tool call", one_tool)):
        with Grove(home=home) as grove:
            run, before, began = runner(grove, reply), grove.metrics().traces, time.perf_counter()
            for number in range(RUNS):
                run(number)
            grove.wait()
            rate = (grove.metrics().traces - before) / (time.perf_counter() - began)
            print(f"{shape}: {rate:,.0f} runs a second", flush=True)


def memory(home: str) -> None:
    with Grove(home=home) as grove:
        run = runner(grove, "Done.")
        for number in range(1, LONG_RUNS + 1):
            run(number)
            if number % (LONG_RUNS // 5) == 0:
                resident = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmRSS" in line)
                print(f"after {number:,} runs: {int(resident.split()[1]) / 1024:.0f} MB", flush=True)


def slow(_: list[BaseMessage]) -> dict[str, object]:
    time.sleep(1)
    return lesson()


def every_run(_: object) -> bool:
    return True


def worker(home: str, ready, stop) -> None:
    with Grove(ScriptedModel(slow), home=home, workers=1, policy=every_run) as grove:
        _ = grove.graphs.learn
        Thread(target=lambda: (stop.wait(), grove.close()), daemon=True).start()
        ready.wait()
        grove.work(threads=1)


def workers(home: str) -> None:
    """Each worker is a process with one thread. The clock runs from when they have started."""
    context, rates = multiprocessing.get_context("spawn"), []
    for count in (1, 4):
        ready, stop = context.Barrier(count + 1), context.Event()
        processes = [context.Process(target=worker, args=(home, ready, stop)) for _ in range(count)]
        with Grove(home=home, workers=0, policy=every_run) as grove:
            for process in processes:
                process.start()
            ready.wait()
            time.sleep(3)
            run, began = runner(grove, "Done."), time.perf_counter()
            for number in range(JOBS):
                run(number)
            while grove.metrics().queue_depth:
                time.sleep(0.1)
            rates.append(JOBS / (time.perf_counter() - began))
            stop.set()
            for process in processes:
                process.join()
            left = [name for name in grove.graphs.learn.checkpointer.thread_ids() if name.startswith("job-")]
            print(f"{count} workers: {rates[-1]:.2f} jobs a second ({rates[-1] / rates[0]:.2f}x); {len(left)} left")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["record", "workers", "memory"])
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            globals()[part](folder)
