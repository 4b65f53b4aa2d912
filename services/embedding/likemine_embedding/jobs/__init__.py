"""One module for each kind of job that the embedding service runs."""
