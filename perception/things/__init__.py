"""Things as rows of an array: their boxes, what is measured of them, and their identity over time."""
