"""Alembic migrations, numbered in order. `likemine.db.engine` applies them."""
