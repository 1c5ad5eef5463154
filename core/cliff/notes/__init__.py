"""This package holds the variant of `cliff` that audits free text, apart from its engine and its view."""
