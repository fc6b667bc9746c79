"""Into which of the user's own categories does each answer fall?"""
