"""Tables, images and the catalogue of datasets."""
