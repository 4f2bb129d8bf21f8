"""The steps that turn a run into a proposal."""
