"""Reads a docsify route, such as `#/guide`, from the Markdown file that docsify would load for it."""
