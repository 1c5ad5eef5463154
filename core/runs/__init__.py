"""Running specs, and keeping what they produce."""
