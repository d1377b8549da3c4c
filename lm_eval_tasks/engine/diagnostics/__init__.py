"""What a run tells its user: progress, counts, warnings, and when to stop."""
