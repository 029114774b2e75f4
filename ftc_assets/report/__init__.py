"""The spending report: one HTML file, and the tables behind it as CSV."""
