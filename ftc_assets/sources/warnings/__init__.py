"""Facts about a body that someone who pays or funds it would want to check."""
