"""The packs that ship with Hora."""
