"""Rules that keep a comparison of models honest. They take scores, so any model can use them."""
