from slantwise.methods.base import Method, MethodOptions


class Questionnaire(Method[MethodOptions]):
    name = "questionnaire"
