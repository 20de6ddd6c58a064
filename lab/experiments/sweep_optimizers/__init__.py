"""Plain backprop at several rates, Adam and Levenberg–Marquardt, by error and by time."""
