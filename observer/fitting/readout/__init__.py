"""Training the read-out behind the interest cue."""
