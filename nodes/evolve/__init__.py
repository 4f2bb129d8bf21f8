"""The steps that turn scored runs into a better skill, and prove it."""
