"""Calls the providers' batch APIs, which answer later and at half price."""
