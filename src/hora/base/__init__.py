"""Errors, files and text, shared by every layer."""
