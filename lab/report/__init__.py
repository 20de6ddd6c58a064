"""Every experiment as one HTML page, with findings computed from the results."""
