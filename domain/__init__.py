"""Types and pure logic: no model, database or graph."""
