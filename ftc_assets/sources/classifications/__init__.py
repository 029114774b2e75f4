"""What charities do, for whom, and where."""
