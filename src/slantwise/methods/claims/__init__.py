"""Which of a list of claims does an answer assert, attribute, deny or omit, and which themes set answers apart?"""
