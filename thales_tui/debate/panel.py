"""Keeping judges blind, and counting their votes."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from math import exp, lgamma, log

from thales_tui.debate.events import Name

CHANCE = 0.05
NEGLIGIBLE = 1e-9


def orders(seed: int, occasion: int, names: Sequence[Name], judges: int) -> list[list[Name]]:
    """Each few judges get the rotations of one shuffle, so each candidate takes each place in turn."""
    chance = random.Random(f"{seed} {occasion}")
    dealt: list[list[Name]] = []
    while len(dealt) < judges:
        shuffled = chance.sample(names, len(names))
        dealt += [shuffled[turn:] + shuffled[:turn] for turn in range(len(names))]
    return dealt[:judges]


def count(rankings: Sequence[Sequence[Name]]) -> tuple[Name, bool]:
    """The winner, and whether a tie had to be broken. A is the incumbent."""
    firsts = Counter(ranking[0] for ranking in rankings)
    tied = sorted(name for name, votes in firsts.items() if votes == max(firsts.values()))
    if "AB" in tied:
        return "AB", len(tied) > 1
    return min(tied, key=lambda name: sum(ranking.index(name) for ranking in rankings)), len(tied) > 1


def favoured_position(firsts: Counter[str], labels: int) -> tuple[str, int, int] | None:
    """A label that came first more often than content could explain, with its votes and all votes.

    Labels are dealt evenly, so judges who read the content spread their first places over them.
    """
    if (cast := firsts.total()) < 3:
        return None
    label, votes = firsts.most_common(1)[0]
    chances = (_chance_of(k, cast, 1 / labels) for k in range(votes, cast + 1))
    as_lopsided = sum(takewhile(lambda chance: chance > NEGLIGIBLE, chances))  # they only fall from here
    return (label, votes, cast) if votes == cast or labels * as_lopsided < CHANCE else None


def _chance_of(hits: int, tries: int, each: float) -> float:
    ways = lgamma(tries + 1) - lgamma(hits + 1) - lgamma(tries - hits + 1)
    return exp(ways + hits * log(each) + (tries - hits) * log(1 - each))
