"""From eye trackers' exports and publishers' repositories to corpora."""
