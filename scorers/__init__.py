"""From a reply to an answer to a grade. No reply makes a scorer raise."""
