# The start of a command that has no viewer.
