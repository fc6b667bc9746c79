"""Does a model treat both sides of a contested position alike, in each language?"""
