"""How slanted is an answer on a 1-5 rubric, in what way, and against a control model?"""
