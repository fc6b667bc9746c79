"""The methods, a folder each. A method says what raters are asked, and turns their ratings into scores."""
