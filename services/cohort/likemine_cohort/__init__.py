"""The cohort service: cohorts, outcomes and write-back."""
