"""The last step: walks the tree, and applies the rule for what each element means. Start with reader.py."""
