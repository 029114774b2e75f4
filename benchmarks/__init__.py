"""Each module times one part of the product beside a floor. Run one with `python -m benchmarks.NAME`."""
