"""The extraction service: reads a source and writes snapshots."""
