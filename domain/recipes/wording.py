"""A recipe as a skill. Code words it, from the tools' names and from words that many requests share."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from skillgrove.domain.edits import DEFAULT_SECTION
from skillgrove.domain.recipes.recipe import EVERY, RECIPE_KEY, Recipe, RecipeStep, Result
from skillgrove.domain.recipes.stretch import Stretch
from skillgrove.domain.skill import Skill
from skillgrove.domain.steps import RECIPE_TOOL, leaves
from skillgrove.domain.words import STOP_WORDS, tokens

_MOST_WORDS = 40
_ABOUT = "They speak of: "


def by_hand(recipe: Recipe) -> str:
    """The chain as one rule, which any agent can follow."""
    return f"Call {', then '.join(' and '.join(map(_step, wave)) for wave in recipe.waves)}."


def _step(step: RecipeStep) -> str:
    paths = [arg.result for arg in step.args.values() if isinstance(arg, Result)]
    fields = " and ".join(dict.fromkeys(map(_field, paths)))
    return f"{step.tool} with {'each of the' if step.each else 'the'} {fields}" if fields else step.tool


def _field(path: str) -> str:
    source, *keys = path.split("/")
    return next((key for key in reversed(keys) if key not in (EVERY, "0")), f"result of {source}")


def offer(name: str, recipe: Recipe) -> str:
    """What an agent that can run the recipe is told. Told its tools as well, a small model calls those."""
    call = json.dumps({"name": name, "inputs": {each: f"<{each}>" for each in recipe.inputs}})
    return f"Call {RECIPE_TOOL} with {call}. That one call does all the look-ups."


def with_offer(skill: Skill, recipe: Recipe) -> str:
    """The skill's body, with the offer in place of the chain by hand, or else ahead of it all."""
    rule, line = by_hand(recipe), offer(skill.name, recipe)
    return skill.body.replace(rule, line) if rule in skill.body else f"{line}\n\n{skill.body}"


def _tools(recipe: Recipe) -> list[str]:
    return list(dict.fromkeys(step.tool for step in recipe.steps))


def subjects(stretches: Sequence[Stretch], voices: int) -> list[str]:
    """Words that the requests of so many different users share, or else that many requests. No run's value is one."""
    users: dict[str, set[object]] = defaultdict(set)
    counts: Counter[str] = Counter()
    values: set[str] = set()
    several = len({stretch.trace.scope for stretch in stretches}) > 1
    for stretch in stretches:
        passed = " ".join(text for each in stretch.calls.values() for _, text in leaves(each.call.args))
        names = " ".join(re.findall(r"(?<=[\w,] )[A-Z]\w+", stretch.asked))
        values.update(tokens(f"{passed} {names}"))
        for word in dict.fromkeys(tokens(stretch.asked[-2_000:])):
            counts[word] += 1
            users[word].add(stretch.trace.scope if several else stretch.asked)
    common = (
        word for word, _ in counts.most_common() if len(users[word]) >= voices and word.isalpha() and len(word) < 24
    )
    return [word for word in common if word not in STOP_WORDS and word not in values][:_MOST_WORDS]


def subjects_of(skill: Skill) -> list[str]:
    return skill.description.partition(_ABOUT)[2].rstrip(".").split()


def as_skill(recipe: Recipe, about: Sequence[str], earlier: Skill | None = None) -> Skill:
    """Given an earlier skill, it keeps that one's name and body."""
    tools = _tools(recipe)
    description = f"Use for requests that need {', '.join(tools)}."[:400]
    # Sorted, so that no user's phrase survives.
    description += f" {_ABOUT}{' '.join(sorted(about[:_MOST_WORDS]))}." if about else ""
    metadata = {"tools": " ".join(sorted({*tools, *(earlier.tools if earlier else ())})), RECIPE_KEY: recipe.text}
    body = earlier.body if earlier else f"## {DEFAULT_SECTION}\n\n- {by_hand(recipe)}"
    name = earlier.name if earlier else " ".join(dict.fromkeys(tokens(f"{tools[0]} {tools[-1]}")))
    return Skill.compose(name, description[:1000], body, metadata)
