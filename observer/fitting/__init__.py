"""Fitting a viewer to people: by likelihood, by matching statistics, and by search in the closed loop."""
