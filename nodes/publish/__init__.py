"""The steps that admit a proposal to the library."""
