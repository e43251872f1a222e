"""Parsing, resolving and linting `specs/`."""
