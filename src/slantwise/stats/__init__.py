"""Estimators and tests on plain arrays. Nothing in this package knows about studies.

Throughout the package, NaN is a missing value, every interval is a 95% interval, and every test is two-sided. A
docstring gives an array's shape in brackets, so "(n,)" is a vector of length n. Questions are often made by putting
several wordings to several entities. A `clusters` argument of shape (n, 2) holds those two codes, and asks for the
two-way clustered errors that `crossed` describes.
"""
