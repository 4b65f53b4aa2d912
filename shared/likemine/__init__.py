"""What Likemine's services share, and the Python client."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from likemine.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The client loads on first use, so that the services and the command line do not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("likemine.client"), name)
