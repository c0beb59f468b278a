"""What a sample can be. Arrays hold the codes, and tables the names."""

LABELS = ("fixation", "pursuit", "saccade", "pso", "blink", "lost", "other")
FIXATION, PURSUIT, SACCADE, PSO, BLINK, LOST, OTHER = range(len(LABELS))
