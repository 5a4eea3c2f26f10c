"""A language-neutral view of a syntax tree, driven by each language's `NODE_TYPES`."""
