"""Function approximation: a bell-shaped surface, from its whole grid and from part of it."""
