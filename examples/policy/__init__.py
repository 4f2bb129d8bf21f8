"""A policy assistant with a flawed skill: its handbook, its lookup tool and its questions."""
