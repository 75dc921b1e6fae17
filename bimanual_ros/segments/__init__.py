"""Where segments of a movement start and end, and how well each gesture explains them."""
