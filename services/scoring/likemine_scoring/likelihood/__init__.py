"""The `likelihood` measure: how much better a disease explains a patient's terms than chance does."""
