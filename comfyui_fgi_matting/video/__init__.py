"""Clips: their shots, a subject followed through them, and a steady matte."""
