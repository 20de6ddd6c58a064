"""A forecaster for the user's own series."""
