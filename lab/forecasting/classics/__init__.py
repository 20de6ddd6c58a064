"""The classical methods, which the networks have to beat: seasons, smoothing, autoregression."""
