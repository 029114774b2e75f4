"""The collection, a shape of source: many files from many publishers, each kept, parsed once and failing alone."""
