"""Answers a question from a site, or lists its pages. Start with site_search.py."""
