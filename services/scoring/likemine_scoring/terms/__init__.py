"""OAK's similarity tools: pairs of terms, pairs of term sets, and information content."""
