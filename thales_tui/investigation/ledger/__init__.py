"""The ledger tree, in the formats of the original Thales."""
