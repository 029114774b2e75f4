"""Turns files into tables, and cleans their values."""
