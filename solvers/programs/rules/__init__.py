"""Facts and rules, as written for ProofWriter."""
