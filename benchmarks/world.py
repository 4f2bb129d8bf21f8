"""A simulated job with hidden rules, and the one proposer that every method gets.

A case needs one or two of the rules. A harmful instruction spoils a quarter of the cases until it is deleted or
countermanded. Feedback names one thing that is wrong, and noise turns any result into a coin toss.
Of the proposer's five wordings for a fault, three cure it, one does nothing and one does harm.
"""

import random
import re
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from zlib import crc32

from skillgrove import Case

SPOILED = 0.25
_UNSEEN = 300


@dataclass(frozen=True)
class Shape:
    rules: int = 12
    noise: float = 0.1
    cases: int = 120
    flaws: int = 1  # harmful sentences in the starting text

    def __str__(self) -> str:
        return f"{self.rules} rules, {self.flaws} flaws, {self.noise:.0%} noise, {self.cases} cases"


class World:
    def __init__(self, shape: Shape, seed: int) -> None:
        self.shape, self._chance = shape, random.Random(f"{shape} {seed}")
        topics = [self._word() for _ in range(shape.rules)]
        weights = [1 / (rank + 2) for rank in range(shape.rules)]
        self._needs = [
            self._chance.choices(topics, weights, k=self._chance.choice((0, 1, 1, 1, 2))) if topics else []
            for _ in range(shape.cases + _UNSEEN)
        ]
        self.cases = [Case(f"request {number}", metadata={"n": number}) for number in range(shape.cases)]
        sentences = [f"Always mention {self._word()}." for _ in range(3)]
        sentences += [f"Always use {self._word(harmful=True)}." for _ in range(shape.flaws)]
        self.start = "\n".join(f"- {each}" for each in self._chance.sample(sentences, len(sentences)))
        self.rollouts = 0
        self.true_score = cache(self._true_score)
        self._read, self._wordings = cache(self._meaning), cache(self._wordings_for)
        self._chance = random.Random(f"runs {shape} {seed}")

    def _word(self, harmful: bool = False) -> str:
        return "".join(self._chance.choices("bcdfghklmnprtvw", k=7)) + "ao"[harmful]

    @staticmethod
    def _meaning(text: str) -> tuple[set[str], list[str]]:
        harms = set(re.findall(r"use (\w{7}o)\b", text)) - set(re.findall(r"Leave out (\w+)", text))
        return set(re.findall(r"Take care of (\w+)", text)), sorted(harms)

    def _fault(self, text: str, number: int) -> str:
        known, harms = self._read(text)
        if harm := next((h for h in harms if crc32(f"{h}{number}".encode()) % 1000 < SPOILED * 1000), None):
            return f"Unwanted {harm}."
        return next((f"Missing {topic}." for topic in self._needs[number] if topic not in known), "")

    def play(self, text: str, case: Case) -> tuple[float, str]:
        """One rollout: its score and feedback."""
        self.rollouts += 1
        fault = self._fault(text, case.metadata["n"])
        right = self._chance.random() < 0.5 if self._chance.random() < self.shape.noise else not fault
        return float(right), "" if right else fault or "Not good enough."

    def _true_score(self, text: str) -> float:
        """Without noise, on cases that no method has."""
        return fmean(not self._fault(text, number) for number in range(self.shape.cases, len(self._needs)))

    def propose(self, feedback: str, tried: str = "") -> str:
        """One of a few wordings that it has for this feedback, but none that it is told was tried."""
        wordings = self._wordings(next(iter(re.findall(r"(?:Missing|Unwanted) \w+", feedback)), "Poor work"))
        return self._chance.choice([each for each in wordings if each not in tried] or wordings)

    def _wordings_for(self, fault: str) -> list[str]:
        kind, subject = fault.split()
        cure = {"Missing": f"Take care of {subject}", "Unwanted": f"Leave out {subject}"}.get(kind)
        openings = [cure or f"Note {self._word()}" for _ in range(3)]
        openings += [f"Note {self._word()}", f"Prefer to use {self._word(harmful=bool(self.shape.rules))}"]
        return [f"{opening}, {self._word()}." for opening in openings]
