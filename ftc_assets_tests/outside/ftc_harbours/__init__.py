"""Invented trust ports, as another package would add them."""
