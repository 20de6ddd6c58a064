"""Every experiment of both handouts, as one HTML page."""
