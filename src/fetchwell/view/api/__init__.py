"""Finds operations in the reference that is made from an OpenAPI file."""
