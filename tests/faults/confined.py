"""An application on a disk that is full, or on a home that is read-only. `python confined.py FAULT HOME`."""

import json
import logging
import sys
from contextlib import suppress
from pathlib import Path

from skillgrove import Grove
from skillgrove.testing import ScriptedModel
from tests.kit import CURE, make_agent, prompt_for, say, write_skill

fault, home = sys.argv[1], Path(sys.argv[2])
logged = []
logging.getLogger("skillgrove").addFilter(lambda record: logged.append(record.getMessage()))
for name in ("skillgrove.worker", "skillgrove.recorder"):
    logging.getLogger(name).addFilter(
        lambda record: record.levelno >= logging.WARNING and logged.append(record.getMessage())
    )

with Grove(ScriptedModel(CURE), home=home, retry_seconds=0.1) as grove:
    filler = home.with_name("filler")
    if fault == "full":
        grove.skills.add(write_skill(home.with_name("own")))
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while file.write(bytes(4096)):
                pass
    agent = make_agent(grove)
    answers = {agent.invoke(say(f"Track parcel {code}"))["messages"][-1].text for code in range(30)}
    served = "Let the water cool" in prompt_for(grove, "How do I brew green tea?")
    if fault == "full":
        filler.unlink()
        grove.wait(60)
    result = {
        "answers": [*answers],
        "served": served,
        "traces": len(grove.traces.list()),
        "skills": len(grove.skills.list()),
    }
print(json.dumps({**result, "logged": logged}))
