"""The drawing code: one shared style, and one module for each family of experiments."""
