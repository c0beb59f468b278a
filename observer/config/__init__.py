"""Settings: their schema, their composition by Hydra, and the viewer that is built from them."""
