"""The extraction service's jobs."""
