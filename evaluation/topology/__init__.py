"""Persistent homology of gaze (after Niksa et al. 2025), and what can be classified from it."""
