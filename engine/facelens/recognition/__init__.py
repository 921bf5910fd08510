"""Is this the same person? Every such decision is made here."""
