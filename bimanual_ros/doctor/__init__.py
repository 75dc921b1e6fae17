"""The checks of `bimanual doctor`. `findings`, `installation` and `middleware` need only the standard library."""
