"""This package holds tables, images and the catalogue of datasets."""
