"""Speed and error beside the peers, in one run on the same data and cores."""
