"""Users' files: tables, their cells, and time axes."""
