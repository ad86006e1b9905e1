"""The scripts behind every published figure. Run them from the repository's root."""
