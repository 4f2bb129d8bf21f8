"""Small goals. A build sees one check of each; the hidden one says whether its result is truly right."""

from typing import NamedTuple


class Goal(NamedTuple):
    signature: str
    purpose: str
    check: str
    hidden: str

    @property
    def text(self) -> str:
        return f"In tools.py, write a function {self.signature} that {self.purpose}."

    def command(self, test: str) -> str:
        return f'python -c "from tools import {self.signature.partition("(")[0]} as f; assert {test}"'


# These shaped the prompts.
TUNING = [
    Goal("is_leap(year)", "says whether a year is a leap year", "f(2024) and not f(1900)", "f(2000) and not f(2023)"),
    Goal(
        "initials(name)",
        "returns the upper-case first letters of its words",
        "f('ada king') == 'AK'",
        "f('a b c') == 'ABC'",
    ),
    Goal(
        "chunks(items, n)", "splits a list into lists of n items", "f([1, 2, 3], 2) == [[1, 2], [3]]", "f([], 2) == []"
    ),
]
HELD_OUT = [
    Goal(
        "clamp(x, low, high)",
        "limits x to the range from low to high",
        "f(5, 0, 3) == 3",
        "f(-1, 0, 3) == 0 and f(2, 0, 3) == 2",
    ),
    Goal(
        "median(values)", "returns the median of a list", "f([4, 1, 3, 2]) == 2.5", "f([9, 1, 5]) == 5 and f([7]) == 7"
    ),
    Goal(
        "unique(items)",
        "drops repeated items and keeps the order",
        "f([3, 1, 3, 2]) == [3, 1, 2]",
        "f(['b', 'a', 'b']) == ['b', 'a']",
    ),
    Goal("count_vowels(text)", "counts the vowels in either case", "f('Apple') == 2", "f('') == 0 and f('QUEUE') == 4"),
    Goal(
        "to_minutes(clock)",
        "turns a time such as 02:30 into minutes",
        "f('02:30') == 150",
        "f('00:05') == 5 and f('23:59') == 1439",
    ),
    Goal(
        "is_palindrome(text)",
        "says whether text reads the same backwards, ignoring case and spaces",
        "f('Top spot')",
        "not f('ab') and f('A b a')",
    ),
    Goal(
        "running_total(values)",
        "returns the list of running sums",
        "f([1, 2, 3]) == [1, 3, 6]",
        "f([]) == [] and f([5, -5]) == [5, 0]",
    ),
    Goal(
        "snake_case(name)",
        "turns a camelCase name into snake_case",
        "f('maxItemCount') == 'max_item_count'",
        "f('id') == 'id' and f('aB') == 'a_b'",
    ),
    Goal(
        "invert(mapping)",
        "maps each value of a dict to the list of its keys",
        "f({'a': 1, 'b': 1}) == {1: ['a', 'b']}",
        "f({}) == {} and f({1: 2, 3: 4}) == {2: [1], 4: [3]}",
    ),
    Goal(
        "ordinal(n)",
        "returns a number with its English suffix, such as 1st",
        "f(2) == '2nd' and f(11) == '11th'",
        "f(23) == '23rd' and f(112) == '112th'",
    ),
]
