"""The default scorer: chains of partial HMMs that follow a continuous stream."""
