"""One Django app per feature. They are found by scanning, so nothing is listed here."""
