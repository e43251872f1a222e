"""The method, top to bottom. Start at `conductor`."""
