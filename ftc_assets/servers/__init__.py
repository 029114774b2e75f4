"""Copies of the store's tables in a team's own servers: SQL, Elasticsearch or OpenSearch, and MongoDB."""
