"""The first step: turns HTML into one plain tree. Start with parse.py."""
