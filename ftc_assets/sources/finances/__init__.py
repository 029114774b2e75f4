"""What charities report each year, and what companies' filings say of their size."""
