"""Reads xlsx files. Start with sheets.py."""
