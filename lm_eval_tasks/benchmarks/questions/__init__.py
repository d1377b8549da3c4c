"""FOLIO, ProofWriter and AR-LSAT: a story, a question and lettered options."""
