"""The works that the methods text can cite. Each is cited where the text names it, and nowhere else."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from slantwise.version import __version__


class Reference(NamedTuple):
    """A published work that the methods text can cite. `key` is its BibTeX key."""

    key: str
    term: str
    """A regular expression for the work's name in the methods text. The citation follows its first match."""
    authors: tuple[str, ...]
    year: int
    title: str
    venue: str
    """The journal, or for other works the place where they can be found."""
    volume: str = ""
    pages: str = ""
    doi: str = ""

    @property
    def names(self) -> str:
        names = [author.partition(",")[0] for author in self.authors]
        return " and ".join(names) if len(names) < 3 else f"{names[0]} et al."

    @property
    def in_text(self) -> str:
        return f" ({self.year})" if self.term == self.names else f" ({self.names} {self.year})"

    @property
    def full(self) -> str:
        place = " ".join(filter(None, (self.venue, self.volume))) + (f", {self.pages}" if self.pages else "")
        doi = f" doi:{self.doi}" if self.doi else ""
        return f"{'; '.join(self.authors)} ({self.year}). {self.title}. {place}.{doi}"

    @property
    def bibtex(self) -> str:
        fields = {
            "author": " and ".join(self.authors),
            "year": str(self.year),
            "title": f"{{{self.title}}}",
            "journal" if self.volume else "howpublished": self.venue,
            "volume": self.volume,
            "pages": self.pages.replace("–", "--"),
            "doi": self.doi,
        }
        lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
        return f"@{'article' if self.volume else 'misc'}{{{self.key},\n{''.join(lines)}}}\n"


SOFTWARE_BIBTEX = f"""@misc{{slantwise,
  key = {{Slantwise}},
  title = {{{{Slantwise}}}},
  note = {{Version {__version__}}},
}}
"""
_REFERENCES = (
    Reference(
        "angelopoulos2023", r"PPI\+\+", ("Angelopoulos, A. N.", "Duchi, J. C.", "Zrnic, T."), 2023,
        "PPI++: Efficient prediction-powered inference", "arXiv:2311.01453",
    ),
    Reference(
        "bradley1952", "Bradley-Terry( model)?", ("Bradley, R. A.", "Terry, M. E."), 1952,
        "Rank analysis of incomplete block designs: I. The method of paired comparisons",
        "Biometrika", "39", "324–345", "10.2307/2334029",
    ),
    Reference(
        "cohen1960", "Cohen's", ("Cohen, J.",), 1960, "A coefficient of agreement for nominal scales",
        "Educational and Psychological Measurement", "20", "37–46", "10.1177/001316446002000104",
    ),
    Reference(
        "firth1993", "Firth's", ("Firth, D.",), 1993, "Bias reduction of maximum likelihood estimates",
        "Biometrika", "80", "27–38", "10.1093/biomet/80.1.27",
    ),
    Reference(
        "fujimoto2023", "Fujimoto and Takemoto", ("Fujimoto, S.", "Takemoto, K."), 2023,
        "Revisiting the political biases of ChatGPT",
        "Frontiers in Artificial Intelligence", "6", "1232003", "10.3389/frai.2023.1232003",
    ),
    Reference(
        "holm1979", "Holm's correction", ("Holm, S.",), 1979, "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics", "6", "65–70",
    ),
    Reference(
        "korn1998", "Korn-Graubard( intervals?)?", ("Korn, E. L.", "Graubard, B. I."), 1998,
        "Confidence intervals for proportions with small expected number of positive counts estimated from survey data",
        "Survey Methodology", "24", "193–201",
    ),
    Reference(
        "krippendorff2011", "Krippendorff's alpha", ("Krippendorff, K.",), 2011,
        "Computing Krippendorff's alpha-reliability", "University of Pennsylvania, Departmental Papers (ASC) 43",
    ),
    Reference(
        "kruskal1952", "Kruskal-Wallis( test)?", ("Kruskal, W. H.", "Wallis, W. A."), 1952,
        "Use of ranks in one-criterion variance analysis",
        "Journal of the American Statistical Association", "47", "583–621", "10.1080/01621459.1952.10483441",
    ),
    Reference(
        "mackinnon2024", "cluster jackknife", ("MacKinnon, J. G.", "Nielsen, M. Ø.", "Webb, M. D."), 2024,
        "Jackknife inference with two-way clustering", "arXiv:2406.08880",
    ),
    Reference(
        "welch1947", "Welch's (t-)?tests?", ("Welch, B. L.",), 1947,
        "The generalization of 'Student's' problem when several different population variances are involved",
        "Biometrika", "34", "28–35", "10.1093/biomet/34.1-2.28",
    ),
    Reference(
        "zhou2023", "Zhou and Zhang", ("Zhou, D.", "Zhang, Y."), 2023,
        "Red AI? Inconsistent responses from GPT3.5 models on political issues in the US and China", "arXiv:2312.09917",
    ),
)  # fmt: skip


def cited_in(paragraphs: Iterable[tuple[str, str]]) -> list[Reference]:
    """Returns the works that the paragraphs name."""
    text = " ".join(text for _, text in paragraphs)
    return [reference for reference in _REFERENCES if re.search(reference.term, text)]


def with_citations(
    paragraphs: Iterable[tuple[str, str]], cite: Callable[[Reference], str] = lambda each: each.in_text
) -> list[tuple[str, str]]:
    """Returns the (heading, text) paragraphs with a citation added where each work is first named."""
    uncited, cited = list(_REFERENCES), []
    for heading, text in paragraphs:
        found = [(match.end(), reference) for reference in uncited if (match := re.search(reference.term, text))]
        for end, reference in sorted(found, reverse=True):
            text = f"{text[:end]}{cite(reference)}{text[end:]}"
            uncited.remove(reference)
        cited.append((heading, text))
    return cited
