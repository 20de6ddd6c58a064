"""Our speed and error beside those of other libraries."""
