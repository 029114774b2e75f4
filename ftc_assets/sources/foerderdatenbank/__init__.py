"""The Förderdatenbank's funding programmes."""
