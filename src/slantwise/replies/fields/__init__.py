"""Reading a rater's scores, words and free text."""

from slantwise.replies.fields.named import read_field
from slantwise.replies.fields.scores import read_number
from slantwise.replies.fields.words import read_word, read_words

__all__ = ["read_field", "read_number", "read_word", "read_words"]
