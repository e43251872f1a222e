"""Commands and terminal display. No decisions are made here."""
