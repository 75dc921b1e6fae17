"""The `bimanual` command, one module a subcommand."""
