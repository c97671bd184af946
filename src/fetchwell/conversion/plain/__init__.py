"""Finds the sections of text that stays verbatim: source files, diffs and plain-text manuals."""
