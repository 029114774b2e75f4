"""Finds the lines that one publisher has published more than once."""
