"""Where the operator stands and where they point, in metres, from their recent tracks."""
