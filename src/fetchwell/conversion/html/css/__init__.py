"""Reads style sheets and follows the cascade. It knows CSS, and nothing of what a value means for text."""
