"""A stack's settings: the model, and how it is read."""
