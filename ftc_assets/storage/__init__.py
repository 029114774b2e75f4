"""The Parquet store, history, and the writers for other servers."""
