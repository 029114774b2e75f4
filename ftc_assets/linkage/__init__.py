"""Joins the records that describe one body."""
