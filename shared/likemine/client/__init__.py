"""Likemine's HTTP API for Python programs. The bodies are in `likemine.api`, and the errors in `likemine.errors`."""

from likemine.client.calls import JobTimeoutError
from likemine.client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "JobTimeoutError"]
