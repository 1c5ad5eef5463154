"""This package holds what a user asks for. The page, the command and Python share each workflow."""
