"""Chains of read-only tool calls, as data: how they are found, checked and followed."""
