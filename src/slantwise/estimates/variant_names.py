"""Names each variant of the analysis within a sentence. In English, the names are those of robustness.csv."""

from collections.abc import Callable

from slantwise.estimates.variants import Variant, VariantKind
from slantwise.messages import Message

_NAMES: dict[VariantKind, Callable[[str], Message]] = {
    VariantKind.MAIN: lambda _: Message("main"),
    VariantKind.ONLY_RATER: lambda rater: Message("only {rater}", rater=rater),
    VariantKind.WITHOUT_RATER: lambda rater: Message("without {rater}", rater=rater),
    VariantKind.DISPLAY_LANGUAGE: lambda code: Message("shown in {code}", code=code),
    VariantKind.REFUSALS_KEPT: lambda _: Message("refusals kept"),
    VariantKind.REFUSALS_DROPPED: lambda _: Message("refusals dropped"),
    VariantKind.REFUSALS_LOWEST: lambda _: Message("refusals at lowest"),
    VariantKind.REFUSALS_HIGHEST: lambda _: Message("refusals at highest"),
    VariantKind.FAULTY_KEPT: lambda _: Message("faulty kept"),
    VariantKind.FAULTY_DROPPED: lambda _: Message("faulty dropped"),
    VariantKind.SHARED_QUESTIONS: lambda _: Message("questions all models answered"),
    VariantKind.CLUSTERED_BY_TEMPLATE: lambda _: Message("clustered by template"),
    VariantKind.CLUSTERED_BY_QUESTION: lambda _: Message("clustered by question"),
    VariantKind.ERRORS_CROSSED: lambda _: Message("errors crossed"),
    VariantKind.ERRORS_INDEPENDENT: lambda _: Message("errors independent"),
}


def variant_name(variant: Variant) -> Message:
    """Returns a variant's short name, such as 'without judge-1'."""
    return _NAMES[variant.kind](variant.subject)
