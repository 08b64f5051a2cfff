"""Other networks that the trainer can train, given by import path."""
