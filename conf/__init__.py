"""Hydra configuration: one file per command, one group per swappable part."""
