"""The React frontend: handbook, boilerplate and skills."""
