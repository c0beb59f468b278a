"""The cheap pass over every tick: the picture within its bars, cuts, movers, and when to run the networks."""
