"""The UK registers, one module each."""
