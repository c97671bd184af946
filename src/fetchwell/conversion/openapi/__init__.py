"""Writes an OpenAPI or Swagger file as a reference in Markdown, with a section for each operation."""
