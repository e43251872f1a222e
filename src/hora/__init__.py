"""Hora: code owns order, evidence, git and records; models write and judge; people decide."""
