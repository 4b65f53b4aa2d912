"""OBO ontologies and phenopackets, as far as several services and the client need them."""
