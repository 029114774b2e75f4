"""Trains the model that ships with the package. Matching itself imports none of this."""
