"""The app database: SQLite by default, PostgreSQL in deployment."""
