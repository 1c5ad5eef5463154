"""One file a page: controls, then figures."""
