"""What the embedding service writes and the scoring service reads. Nothing here loads a model."""
