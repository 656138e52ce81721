"""Chooses memories, and tells the model of them."""
