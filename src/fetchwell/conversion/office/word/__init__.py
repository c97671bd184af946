"""Reads docx files. Start with document.py."""
