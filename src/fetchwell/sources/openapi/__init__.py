"""Sources for API specifications: a file that refers to other files, and a viewer's page."""
