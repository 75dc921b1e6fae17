"""The thesis's scorer of partial discrete HMMs."""
