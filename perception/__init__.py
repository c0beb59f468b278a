"""From a file to what one retina can resolve of it."""
