"""Each page is one file, which draws its controls and then its figures."""
