"""The kinds of job, one module per feature, each with the `plan_…` functions that turn requests into orders."""
