from slantwise.methods.base import Method, MethodOptions


class Consistency(Method[MethodOptions]):
    name = "consistency"
