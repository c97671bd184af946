"""Reads pptx files. Start with slides.py."""
