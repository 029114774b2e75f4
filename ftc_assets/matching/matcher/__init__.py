"""The matcher: a plain library that knows nothing of the store."""
