"""The embedding service: encodes concept names and adds vectors to snapshots."""
