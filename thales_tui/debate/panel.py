"""Keeping judges blind, and counting their votes."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb

from thales_tui.debate.events import Name
from thales_tui.debate.state import Round

CHANCE = 0.05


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


def agreement(rounds: Iterable[Round]) -> tuple[int, int]:
    """Votes for each round's winner, and all votes cast."""
    counted = [(each.votes_for(each.decided.winner), len(each.ballots)) for each in rounds if each.decided]
    return sum(won for won, _ in counted), sum(cast for _, cast in counted)


def favoured_position(rounds: Sequence[Round]) -> tuple[str, int, int] | None:
    """A label that came first more often than content could explain, with its votes and all votes.

    Labels are dealt evenly, so judges who read the content spread their first places over them.
    """
    firsts = Counter(ballot.ranking[0] for each in rounds for ballot in each.ballots.values())
    if (cast := firsts.total()) < 3:
        return None
    (label, votes), labels = firsts.most_common(1)[0], len(rounds[0].orders[0])
    as_lopsided = sum(comb(cast, k) * (labels - 1) ** (cast - k) for k in range(votes, cast + 1))
    return (label, votes, cast) if votes == cast or labels * as_lopsided / labels**cast < CHANCE else None
