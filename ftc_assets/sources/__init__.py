"""The subjects: one folder for each, with its sources, tables and steps."""
