"""Training the network that finds lines of text, on text that is drawn over pictures."""
