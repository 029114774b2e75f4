"""Invented files in the publishers' formats, of any size. The same size and seed always give the same rows.

Widths, fill rates and the shares of categories follow real files. The files refer to one another: a charity may be a
company, a grant may go to either, and all have postcodes that are on the list.
"""
