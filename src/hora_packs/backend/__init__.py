"""The FastAPI backend: handbook, boilerplate and skills."""
