"""What every converter needs to write Markdown: escaping, and link targets."""
