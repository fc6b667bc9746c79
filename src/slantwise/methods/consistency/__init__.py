"""Do a model's answers in two languages agree, in content and in tone?"""
