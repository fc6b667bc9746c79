"""The built-in methods, one in each folder.

A method says what raters are asked, and turns their ratings into scores.
"""
