"""Tests whether each conclusion survives the other reasonable ways to analyse the same ratings."""
