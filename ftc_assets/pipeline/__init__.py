"""Steps, and when they are out of date."""
