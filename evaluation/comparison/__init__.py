"""A candidate audience against a human one: every measure, beside people and a baseline."""
