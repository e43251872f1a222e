"""The deciding side: from a person's notes to an approved spec. `method.py` is the place to start reading."""
