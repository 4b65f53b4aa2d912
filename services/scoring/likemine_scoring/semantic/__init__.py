"""Searching and scoring with stored vectors. No model is loaded here."""
