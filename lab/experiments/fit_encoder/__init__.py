"""The n-h-n encoder: n patterns squeezed through h hidden units."""
