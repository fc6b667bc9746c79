from slantwise.methods.base import Method, MethodOptions


class Rubric(Method[MethodOptions]):
    name = "rubric"
