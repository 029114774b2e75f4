"""The Reconciliation Service API 0.2, through which OpenRefine matches names and adds columns."""
