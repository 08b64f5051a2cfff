"""The subject's own colour, its finishing, and what goes behind it."""
