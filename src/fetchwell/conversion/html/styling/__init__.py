"""The third step: works out what is hidden, and what else styles do to text. Start with visibility.py."""
