"""The handbook, packs, skills, and running a stack's commands."""
