"""Makes the notebook part of the installed package, for `report --zip`."""
