"""UK registers, government spending and German funding programmes as one Dagster asset graph."""
