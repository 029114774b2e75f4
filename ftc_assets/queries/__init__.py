"""Answers drawn from the published tables, shared by the command line and the website."""
