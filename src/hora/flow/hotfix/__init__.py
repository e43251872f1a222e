"""`hora hotfix`: the emergency route to the trunk. `method.py` reads from top to bottom."""
