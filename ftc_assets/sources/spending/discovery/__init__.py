"""Finds the files that publishers list on GOV.UK, data.gov.uk and their own sites."""
