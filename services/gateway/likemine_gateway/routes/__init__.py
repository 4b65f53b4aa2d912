"""One module per feature. Its `router` is served under /api/v1 to callers with a key, and its `open_router` to all."""
