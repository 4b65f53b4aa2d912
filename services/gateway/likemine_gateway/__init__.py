"""The HTTP gateway: permissions, privacy tiers and web pages."""
