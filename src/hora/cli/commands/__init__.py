"""Each command's arguments and help. It loads what it uses only when it runs, so the quick ones start quickly."""
