"""One agent call: its request, its streamed turns, its tools and its retries."""
