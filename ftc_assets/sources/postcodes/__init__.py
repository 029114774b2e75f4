"""Places organisations by their postcodes."""
