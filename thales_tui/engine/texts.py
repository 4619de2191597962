"""Keeping the texts of requests in the journal, at little more than the cost of what is new in them."""

import base64
import hashlib
import zlib
from functools import lru_cache

from pydantic_core import to_json

from thales_tui.agents.events import CallFinished, TextStored
from thales_tui.engine.calls import Calls
from thales_tui.runs.journal import Damaged, Journal

WORTH_DEFLATING = 160  # characters
MAX_BYTES = 50_000_000  # that one text may inflate to


@lru_cache(maxsize=64)
def hash_of(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def stored(journal: Journal, calls: Calls, text: str, source: str) -> TextStored:
    """`source` names what the text is likely to repeat, or is empty."""
    if len(text) >= WORTH_DEFLATING and (source in calls.texts or source in calls.by_key):
        data, dictionary = text.encode(), _dictionary(journal, calls, source)
        # Clearing a window that is larger than needed would take longer than the deflating.
        window = min(zlib.MAX_WBITS, (len(data) + len(dictionary) + 512).bit_length())
        deflater = zlib.compressobj(zdict=dictionary, wbits=window, memLevel=5)
        packed = base64.b64encode(deflater.compress(data) + deflater.flush()).decode()
        if len(packed) < len(text) / 2:
            return TextStored(hash=hash_of(text), text=packed, against=source)
    return TextStored(hash=hash_of(text), text=text)


def restored(journal: Journal, calls: Calls, digest: str) -> str:
    try:
        event = journal.event_at(calls.texts[digest])
        assert isinstance(event, TextStored)
        if not event.against:
            return event.text
        inflater = zlib.decompressobj(zdict=_dictionary(journal, calls, event.against))
        return inflater.decompress(base64.b64decode(event.text), MAX_BYTES).decode()
    except (KeyError, ValueError, zlib.error) as error:
        raise Damaged(journal.path, journal.seq, f"the stored text {digest} cannot be read: {error!r}") from None


def _dictionary(journal: Journal, calls: Calls, source: str) -> bytes:
    """These bytes are part of the format. A text that is deflated is never a dictionary itself."""
    offset = calls.texts[source] if source in calls.texts else calls.by_key[source].offsets[-1]
    event = journal.event_at(offset)
    if isinstance(event, CallFinished):
        return to_json(event.result)
    return event.text.encode() if isinstance(event, TextStored) else b""
