"""What a report knows: scores, differences and verdicts, before they are laid out."""
