"""Decoding: videos and images as a player would show them."""
