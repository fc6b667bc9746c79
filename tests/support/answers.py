"""Reads a file of answers without a study."""

from slantwise.store.answer_files import read_answer_file


def read_answers(path, scope):
    return read_answer_file(path, scope).answers
