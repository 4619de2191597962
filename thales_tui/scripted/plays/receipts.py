"""A debate on how a shop should send receipts. The incumbent changes once, and then holds."""

import re
from typing import Any

from thales_tui.debate.setup import Setup
from thales_tui.scripted.plays.off_script import ADVICE, SAID
from thales_tui.scripted.plays.stage import Briefing, Part, Play, tool
from thales_tui.scripted.reply import Think
from thales_tui.text import quoted

OPERATOR, DBA, SUPPORT = "the engineer on call", "a database administrator", "the head of support"
SETUP = Setup(
    task="How should our shop send order receipts? Checkout calls the mail provider inside the request, so when the "
    "provider is down, checkout is too. We are four developers with one Postgres database and 2,000 orders a day. "
    "A late receipt is fine, a lost one is not. The provider's API has no idempotency key.",
    domain="software",
    convergence=2,
    personas=[OPERATOR, DBA, SUPPORT],
)

_OUTBOX = "Checkout inserts a row into `receipts` in the order's own transaction, so no order exists without one."
_LOCKED = (
    "A worker locks a due row with `FOR UPDATE SKIP LOCKED`, calls the provider, marks the row sent and commits, "
    "so each receipt goes out exactly once."
)
_LEASED = (
    "A worker claims one due row by moving its `next_try` five minutes on, and commits. Only then does it call the "
    "provider, with a 30-second timeout, and set `sent_at`. If anything fails, the row simply comes due again."
)
_TWICE = (
    "**The cost:** a crash or a timeout after the provider has accepted sends a receipt twice. Without an idempotency "
    "key you must risk a duplicate or a loss, so take the duplicate, and put the order number in the subject."
)
_ALERT = (
    "Alert, from outside the worker, when the oldest unsent row is an hour old. Hand a refused address to support "
    "and stop retrying it."
)
_WEBHOOK = (
    "Accepted is not delivered. Add an endpoint for the provider's delivery events, store them in `mail_events`, "
    "and send again any receipt with no delivery event after an hour."
)
_BACKOFF = "Retry a failure with exponential backoff, ten times, then mark it failed."


def _candidate(description: str, heading: str, *paragraphs: str) -> dict[str, str]:
    return {"text": "\n\n".join([f"## {heading}", *paragraphs]), "description": description}


CANDIDATES = {
    "redis": _candidate(
        "A Redis job queue, filled after the order commits",
        "Put receipts on a Redis queue",
        "After the order commits, enqueue a job with its id and return. A worker loads the order and calls the "
        "provider, so an outage no longer touches checkout.",
        _BACKOFF,
        "Use your framework's job library: retries and a dashboard come with it. The cost is one small Redis server.",
    ),
    "stream": _candidate(
        "A table of receipts, streamed to a broker",
        "Write receipts to a table, and stream it",
        _OUTBOX,
        "Read that table from the write-ahead log with a change-data-capture connector, and publish each row to a "
        "broker. A consumer calls the provider and acknowledges only on success.",
        "The cost is a connector and a broker. Later consumers, such as invoicing, can share them.",
    ),
    "locked": _candidate(
        "A table of receipts, sent under a row lock",
        "Queue receipts in Postgres",
        _OUTBOX,
        _LOCKED,
        _BACKOFF,
        "There is no new server to run. Think again if other services need the same events.",
    ),
    "leased": _candidate(
        "A table of receipts, retried until sent; duplicates accepted",
        "Queue receipts in Postgres, and accept a rare duplicate",
        _OUTBOX,
        _LEASED,
        _TWICE,
        _ALERT,
        "There is no new server to run. Think again if other services need the same events.",
    ),
    "capped": _candidate(
        "A table of receipts, with ten tries; duplicates accepted",
        "Queue receipts in Postgres, with bounded retries",
        _OUTBOX,
        _LEASED,
        _BACKOFF,
        _TWICE,
    ),
    "tracked": _candidate(
        "A table of receipts, resent until delivery is confirmed",
        "Queue receipts in Postgres, and track delivery",
        _OUTBOX,
        _LEASED,
        _WEBHOOK,
        "Pause the worker after five failures running, and probe the provider once a minute. Delete sent rows after "
        "90 days. Expect an occasional duplicate.",
    ),
    "both": _candidate(
        "A table of receipts, with an alert and delivery events",
        "Queue receipts in Postgres, and confirm each one",
        _OUTBOX,
        _LEASED,
        _WEBHOOK,
        _ALERT,
        "Expect an occasional duplicate, and put the order number in the subject.",
    ),
}

# By the incumbent: the rewrite, the synthesis, and what each of their authors thought.
RIVALS = {
    "redis": (
        ("stream", "The gap between two stores is the real fault. The job must be written with the order."),
        ("locked", "One has the atomic write, the other the plain worker. Neither Redis nor a broker is then needed."),
    ),
    "locked": (
        ("leased", "No lock can make an HTTP call atomic with a commit. Better to choose the failure, and say so."),
        ("capped", "The lease beats the lock. A cap on retries seems prudent, so I keep that from the first."),
    ),
    "leased": (
        ("tracked", "A bounce is a lost receipt too, and only the provider knows of it."),
        ("both", "Delivery events and the alert catch different losses. The circuit breaker can go."),
    ),
}


def _critique(rating: int, better: str, *weaknesses: tuple[str, str, str]) -> dict[str, Any]:
    listed = [dict(zip(("severity", "quotation", "objection"), each, strict=True)) for each in weaknesses]
    return {"weaknesses": listed, "superior_candidate": better, "rating": rating}


CRITIQUES = {
    "redis": _critique(
        4,
        "Record the duty to send in the same transaction as the order.",
        ("FATAL", "After the order commits, enqueue", "A crash between the two leaves an order with no job, unseen."),
        ("MAJOR", "one small Redis server", "With snapshots alone, a Redis crash forgets its most recent jobs."),
        ("MINOR", "an outage no longer touches checkout", "A Redis outage does. The dependency has only moved."),
    ),
    "locked": _critique(
        6,
        "Admit that duplicates happen, call the provider outside any transaction, and never give up silently.",
        ("FATAL", "exactly once", "If the worker dies between the call and the commit, the mail goes again."),
        ("MAJOR", "ten times, then mark it failed", "A long outage uses up every try, and nobody is told."),
        ("MINOR", "calls the provider, marks the row", "A hung call holds a transaction open, and vacuum back."),
    ),
    "leased": _critique(
        8,
        "Follow each receipt to the mailbox, ease off in an outage, and prune the table.",
        ("MAJOR", "set `sent_at`", "That records acceptance. A message that bounces later still counts as sent."),
        ("MINOR", "simply comes due again", "In an outage, every waiting row is tried every five minutes."),
        ("MINOR", "inserts a row", "Nothing ever deletes one."),
    ),
}

# Each judge's ranking of a set of candidates, and why. A name in braces becomes the label that this judge saw.
BALLOTS = [
    (OPERATOR, "locked redis stream", "{locked} has “no new server to run” and cannot drop a job. {redis} can, "
     "but I could mend it at night. {stream} gives four people a connector and a broker for one mail every 43 s."),
    (DBA, "locked stream redis", "{locked} and {stream} both write “in the order's own transaction”, which {redis} "
     "does not. {stream} needs a replication slot, and a stalled slot fills the disk of the only database."),
    (SUPPORT, "stream locked redis", "Only {stream} “acknowledges only on success”. The others stop after ten "
     "tries, and that is a lost receipt. {redis} can lose one before the first."),
    (OPERATOR, "leased capped locked", "{leased} alone tells me when it breaks, and “from outside the worker”, so a "
     "dead worker is caught too. {capped} fails quietly. {locked} does so as well, and promises “exactly once”."),
    (DBA, "capped leased locked", "{locked} holds a transaction across a network call. The others commit first. "
     "{capped} bounds the work with “ten times”, while {leased} can rewrite a bad row for ever."),
    (SUPPORT, "leased capped locked", "A second receipt takes one sentence to explain, and {leased} sends me the "
     "refused addresses. Both {capped} and {locked} “mark it failed” where nobody looks."),
    (OPERATOR, "leased both tracked", "{both} and {tracked} resend on “no delivery event after an hour”. If our "
     "endpoint breaks, every customer is mailed hourly. {leased} has no such loop, and {tracked} has no alert."),
    (DBA, "leased both tracked", "{leased} is one table and one worker. The others add `mail_events` only to resend "
     "to addresses that have bounced. {tracked} prunes, but 730,000 small rows a year need no pruning."),
    (SUPPORT, "both leased tracked", "“Accepted is not delivered” is the complaint that reaches me. {both} sees it "
     "and raises an alert. {leased} is blind to a late bounce; {tracked} sees one and tells nobody."),
    (OPERATOR, "leased redis", "{leased} has one store and one alert. {redis} adds a server, and can lose a job."),
    (DBA, "leased redis", "{redis} enqueues “after the order commits”, which is two writes. {leased} makes one."),
    (SUPPORT, "leased redis", "{leased} keeps trying and tells me of refusals. {redis} gives up after ten tries."),
]  # fmt: skip

_OFF_SCRIPT = {"text": f"{SAID} {ADVICE}", "description": "Off script"}


def _named(text: str) -> str:
    """The first of the play's candidates that a text quotes."""
    return next((name for name, each in CANDIDATES.items() if quoted(each["text"]) in text), "")


def _author_a(brief: Briefing) -> Part:
    yield [
        Think("The call has to leave the request. A job queue is the usual way."),
        tool("submit_author_a", **CANDIDATES["redis"]),
    ]


def _critic(brief: Briefing) -> Part:
    off_script = _critique(5, ADVICE, *[("MINOR", "The whole text", SAID)] * 3)
    yield [tool("submit_critic", **CRITIQUES.get(_named(brief.text), off_script))]


def _rival(brief: Briefing, role: str) -> Part:
    if rivals := RIVALS.get(_named(brief.text)):
        name, thought = rivals[role == "synthesizer"]
        yield [Think(thought), tool(f"submit_{role}", **CANDIDATES[name])]
    else:
        yield [tool(f"submit_{role}", **_OFF_SCRIPT)]


def _judge(brief: Briefing) -> Part:
    shown = re.findall(r"^=== Label-(\w) ===\n((?:>.*\n?)+)", brief.text, re.MULTILINE)
    labels = {_named(text): label for label, text in shown}
    for persona, ranking, reasons in BALLOTS:
        if persona in brief.instructions and sorted(ranking.split()) == sorted(_named(text) for _, text in shown):
            order = [labels[name] for name in ranking.split()]
            yield [tool("submit_ballot", justification=reasons.format(**labels), ranking=order)]
            return
    # Ranked by the text alone, so that the same one keeps winning and the debate ends.
    order = [label for label, _ in sorted(shown, key=lambda each: each[1].strip())]
    yield [tool("submit_ballot", justification=SAID, ranking=order)]


PLAY = Play(
    {
        "author_a": _author_a,
        "critic": _critic,
        "author_b": lambda brief: _rival(brief, "author_b"),
        "synthesizer": lambda brief: _rival(brief, "synthesizer"),
        "ballot": _judge,
    }
)
