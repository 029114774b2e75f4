"""Files for people: CSV, JSON, Parquet and workbooks."""
