"""Which model, in which language, is kindest to each country, on one Bradley-Terry scale?"""
