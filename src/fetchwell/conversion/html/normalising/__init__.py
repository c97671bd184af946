"""The second step: rewrites the markup of generators and editors as plain HTML. Start with normalise.py."""
