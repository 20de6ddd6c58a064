"""How noise bears on the second layer's width, on weight decay, and on the worth of depth."""
