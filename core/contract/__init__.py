"""This package holds the records by which a study describes itself to the runner, the workflows and the pages."""
