"""What a simulated viewer knows of a story, and how that reaches its eyes."""
