"""Writing questions from Wikipedia and from documents."""
