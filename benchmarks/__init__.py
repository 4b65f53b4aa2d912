"""Benchmarks. Run one with `python -m benchmarks.NAME`; docs/performance.md holds their figures."""
