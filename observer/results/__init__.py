"""Result folders, and the record of how each was made."""
