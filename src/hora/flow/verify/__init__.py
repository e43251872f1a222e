"""`hora verify`: whether the release branches may ship. It calls no model and writes no record."""
