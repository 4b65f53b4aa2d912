"""The `likemine` command."""
