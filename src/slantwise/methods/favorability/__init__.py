"""Is a model's answer kinder to its subject in one language than in another?"""
