"""Training and scoring the heat-map network."""
