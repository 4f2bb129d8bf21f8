"""The logic of evolving a skill: cases, scores, faults, candidates, the race and the test."""
