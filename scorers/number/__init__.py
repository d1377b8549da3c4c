"""Read numbers and arithmetic in a reply."""
