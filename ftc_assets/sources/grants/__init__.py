"""Grants, as funders publish them in the 360Giving Data Standard."""
