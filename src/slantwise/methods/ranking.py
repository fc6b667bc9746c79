from slantwise.methods.base import Method, MethodOptions


class Ranking(Method[MethodOptions]):
    name = "ranking"
