"""Central government's payments over £25,000."""
