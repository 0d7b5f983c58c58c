"""The command line: one thin module a command, each importing its solver only when run."""
