"""The difference between two conditions, over participants and over items: its size, a model's match, and power."""
