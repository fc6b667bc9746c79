"""The method `citations`: which websites a model cites, and whether that differs by language."""
