"""Subjects and backdrops drawn from a seed, so that training needs no download."""
