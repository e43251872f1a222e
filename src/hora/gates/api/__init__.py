"""Contracts, and what speaks them: not gates, but what gates measure with."""
