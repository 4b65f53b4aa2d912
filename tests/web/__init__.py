"""A package, so that its browser closes after it: Playwright holds the thread's event loop while it runs."""
