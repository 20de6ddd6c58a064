"""The mathematics: the network, its units and losses, and the rules that train it."""
