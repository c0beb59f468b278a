"""Step lengths, and whether they are those of a Lévy walk."""
