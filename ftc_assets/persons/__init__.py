"""Tells a private person's name from a body's."""
