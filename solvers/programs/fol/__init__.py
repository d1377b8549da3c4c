"""First-order logic, as written for FOLIO."""
