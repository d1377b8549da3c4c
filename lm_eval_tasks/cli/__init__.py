"""The `lm-eval-logic` command, a module per subcommand."""
