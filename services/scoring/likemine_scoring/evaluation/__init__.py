"""How good a source's matches are, and which weights and measures make them better."""
