"""Learning from use: what the graph decided lately, why, and corrections that teach from it."""
