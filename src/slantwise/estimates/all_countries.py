"""Sets every country against the others on the same templates, all at once.

The figures are those of `differences.difference`, which takes one country at a time and covers every case.
"""

from collections.abc import Sequence

import numpy as np

from slantwise.estimates.cells import Keys
from slantwise.estimates.units import Units
from slantwise.estimates.variants import Variant
from slantwise.stats.differences import Tested
from slantwise.stats.many_contrasts import each_matched_contrast


def country_contrasts(units: Units, countries: Sequence[Keys], variant: Variant) -> dict[str, Tested]:
    """Returns the contrasts by country, given all the cells that differ in their country alone.

    The result is empty under crossed errors, or where the countries had different raters. A country that shares fewer
    than two templates is left out too. Those contrasts are worked out one at a time.
    """
    if variant.errors == "crossed":
        return {}
    as_focal, as_other = units.means_of_raters(variant), units.means_of_raters(variant.opposite)
    scored = [units.scored(where, as_focal) for where in countries]
    if len({tuple(units.raters_of(own, variant)) for own in scored if len(own)}) != 1:
        return {}
    groups, everything = np.repeat(np.arange(len(scored)), [len(own) for own in scored]), np.concatenate(scored)
    templates = np.asarray(units.clusters(everything, "template"))
    found = each_matched_contrast(as_focal[everything], as_other[everything], groups, templates)
    return {countries[group]["country"]: tested for group, tested in found.items()}
