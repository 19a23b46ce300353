"""The works that analyses cite. A result names those that it used, and a report lists them."""

from collections.abc import Iterable
from typing import NamedTuple


class Work(NamedTuple):
    method: str
    """What the work is cited for. Empty where the result's own paragraph cites it."""
    cited_as: str
    reference: str


WORKS = {
    "bates2015": Work(
        "the fitting of mixed models",
        "Bates et al., 2015",
        "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects models using "
        "lme4. Journal of Statistical Software, 67(1), 1–48.",
    ),
    "bonett2000": Work(
        "intervals for Spearman's ρ",
        "Bonett & Wright, 2000",
        "Bonett, D. G., & Wright, T. A. (2000). Sample size requirements for estimating Pearson, Kendall and "
        "Spearman correlations. Psychometrika, 65(1), 23–28.",
    ),
    "bross1958": Work(
        "ridits",
        "Bross, 1958",
        "Bross, I. D. J. (1958). How to use ridit analysis. Biometrics, 14(1), 18–38.",
    ),
    "brown1910": Work(
        "the Spearman–Brown correction",
        "Brown, 1910",
        "Brown, W. (1910). Some experimental results in the correlation of mental abilities. British Journal "
        "of Psychology, 3(3), 296–322.",
    ),
    "cameron2011": Work(
        "intervals of accuracy",
        "Cameron et al., 2011",
        "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway clustering. "
        "Journal of Business & Economic Statistics, 29(2), 238–249.",
    ),
    "cohen1960": Work(
        "Cohen's κ",
        "Cohen, 1960",
        "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological "
        "Measurement, 20(1), 37–46.",
    ),
    "dawid1979": Work(
        "",
        "Dawid & Skene, 1979",
        "Dawid, A. P., & Skene, A. M. (1979). Maximum likelihood estimation of observer error-rates using "
        "the EM algorithm. Journal of the Royal Statistical Society, Series C, 28(1), 20–28.",
    ),
    "fleiss1971": Work(
        "Fleiss's κ",
        "Fleiss, 1971",
        "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin, "
        "76(5), 378–382.",
    ),
    "holm1979": Work(
        "Holm's correction",
        "Holm, 1979",
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics, 6(2), 65–70.",
    ),
    "hovy2013": Work(
        "",
        "Hovy et al., 2013",
        "Hovy, D., Berg-Kirkpatrick, T., Vaswani, A., & Hovy, E. (2013). Learning whom to trust with MACE. "
        "In Proceedings of NAACL-HLT 2013 (pp. 1120–1130).",
    ),
    "krippendorff2004": Work(
        "Krippendorff's α",
        "Krippendorff, 2004",
        "Krippendorff, K. (2004). Content analysis: An introduction to its methodology (2nd ed.). Sage.",
    ),
    "masis2021": Work(
        "the comparison of people with models",
        "Masis & Anderson, 2021",
        "Masis, T., & Anderson, C. (2021). ProSPer: Probing human and neural network language model "
        "understanding of spatial perspective. In Proceedings of the Fourth BlackboxNLP Workshop on "
        "Analyzing and Interpreting Neural Networks for NLP.",
    ),
    "mccullagh1980": Work(
        "cumulative link models",
        "McCullagh, 1980",
        "McCullagh, P. (1980). Regression models for ordinal data. Journal of the Royal Statistical Society, "
        "Series B, 42(2), 109–142.",
    ),
    "perugini2014": Work(
        "",
        "Perugini et al., 2014",
        "Perugini, M., Gallucci, M., & Costantini, G. (2014). Safeguard power as a protection against "
        "imprecise power estimates. Perspectives on Psychological Science, 9(3), 319–332.",
    ),
    "satterthwaite1946": Work(
        "degrees of freedom",
        "Satterthwaite, 1946",
        "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components. "
        "Biometrics Bulletin, 2(6), 110–114.",
    ),
    "schneider2018": Work(
        "SNACS supersenses",
        "Schneider et al., 2018",
        "Schneider, N., Hwang, J. D., Srikumar, V., Prange, J., Blodgett, A., Moeller, S. R., Stern, A., "
        "Bitan, A., & Abend, O. (2018). Comprehensive supersense disambiguation of English prepositions and "
        "possessives. In Proceedings of ACL 2018 (pp. 185–196).",
    ),
    "searle1980": Work(
        "marginal means",
        "Searle et al., 1980",
        "Searle, S. R., Speed, F. M., & Milliken, G. A. (1980). Population marginal means in the linear "
        "model: An alternative to least squares means. The American Statistician, 34(4), 216–221.",
    ),
    "spearman1904": Work(
        "Spearman's ρ",
        "Spearman, 1904",
        "Spearman, C. (1904). The proof and measurement of association between two things. The American "
        "Journal of Psychology, 15(1), 72–101.",
    ),
    "spearman1910": Work(
        "the Spearman–Brown correction",
        "Spearman, 1910",
        "Spearman, C. (1910). Correlation calculated from faulty data. British Journal of Psychology, 3(3), "
        "271–295.",
    ),
    "tukey1977": Work(
        "fences for outliers",
        "Tukey, 1977",
        "Tukey, J. W. (1977). Exploratory data analysis. Addison-Wesley.",
    ),
    "white2015": Work(
        "the models of syntactic bootstrapping",
        "White, 2015",
        "White, A. S. (2015). Information and incrementality in syntactic bootstrapping [Doctoral "
        "dissertation]. University of Maryland, College Park.",
    ),
}


def cite(*keys: str, **used: object) -> list[str]:
    """The full references, for `Result.references`. A keyword's work is cited only if its value is true."""
    return [WORKS[key].reference for key in dict.fromkeys([*keys, *filter(used.get, used)])]


def citations(references: Iterable[str]) -> list[str]:
    """For each method behind these references, a phrase such as "ridits (Bross, 1958)"."""
    given, by_method = set(references), dict[str, list[str]]()
    for work in WORKS.values():
        if work.method and work.reference in given:
            by_method.setdefault(work.method, []).append(work.cited_as)
    return [f"{method} ({'; '.join(works)})" for method, works in by_method.items()]
