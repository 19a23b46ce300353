"""The works that analyses cite. A result names those that it used, and a report lists them."""

from collections.abc import Iterable
from typing import NamedTuple


class Work(NamedTuple):
    method: str
    """What the work is cited for. Empty where the result's own paragraph cites it."""
    cited_as: str
    reference: str


WORKS = {
    "barr2013": Work(
        "",
        "Barr et al., 2013",
        "Barr, D. J., Levy, R., Scheepers, C., & Tily, H. J. (2013). Random effects structure for "
        "confirmatory hypothesis testing: Keep it maximal. Journal of Memory and Language, 68(3), 255–278.",
    ),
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
    "breslow1993": Work(
        "REML in generalised linear mixed models",
        "Breslow & Clayton, 1993",
        "Breslow, N. E., & Clayton, D. G. (1993). Approximate inference in generalized linear mixed models. "
        "Journal of the American Statistical Association, 88(421), 9–25.",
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
    "cousineau2005": Work(
        "intervals within participants",
        "Cousineau, 2005",
        "Cousineau, D. (2005). Confidence intervals in within-subject designs: A simpler solution to Loftus "
        "and Masson's method. Tutorials in Quantitative Methods for Psychology, 1(1), 42–45.",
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
    "gelman1996": Work(
        "posterior predictive checks",
        "Gelman et al., 1996",
        "Gelman, A., Meng, X.-L., & Stern, H. (1996). Posterior predictive assessment of model fitness via "
        "realized discrepancies. Statistica Sinica, 6(4), 733–760.",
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
    "kenward1997": Work(
        "degrees of freedom",
        "Kenward & Roger, 1997",
        "Kenward, M. G., & Roger, J. H. (1997). Small sample inference for fixed effects from restricted "
        "maximum likelihood. Biometrics, 53(3), 983–997.",
    ),
    "krippendorff2004": Work(
        "Krippendorff's α",
        "Krippendorff, 2004",
        "Krippendorff, K. (2004). Content analysis: An introduction to its methodology (2nd ed.). Sage.",
    ),
    "lee2013": Work(
        "",
        "Lee & Wagenmakers, 2013",
        "Lee, M. D., & Wagenmakers, E.-J. (2013). Bayesian cognitive modeling: A practical course. Cambridge "
        "University Press.",
    ),
    "lewandowski2009": Work(
        "the LKJ prior",
        "Lewandowski et al., 2009",
        "Lewandowski, D., Kurowicka, D., & Joe, H. (2009). Generating random correlation matrices based on "
        "vines and extended onion method. Journal of Multivariate Analysis, 100(9), 1989–2001.",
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
    "morey2008": Work(
        "intervals within participants",
        "Morey, 2008",
        "Morey, R. D. (2008). Confidence intervals from normalized data: A correction to Cousineau (2005). "
        "Tutorials in Quantitative Methods for Psychology, 4(2), 61–64.",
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
    "schuirmann1987": Work(
        "",
        "Schuirmann, 1987",
        "Schuirmann, D. J. (1987). A comparison of the two one-sided tests procedure and the power approach "
        "for assessing the equivalence of average bioavailability. Journal of Pharmacokinetics and "
        "Biopharmaceutics, 15(6), 657–680.",
    ),
    "searle1980": Work(
        "marginal means",
        "Searle et al., 1980",
        "Searle, S. R., Speed, F. M., & Milliken, G. A. (1980). Population marginal means in the linear "
        "model: An alternative to least squares means. The American Statistician, 34(4), 216–221.",
    ),
    "shannon1948": Work(
        "entropy",
        "Shannon, 1948",
        "Shannon, C. E. (1948). A mathematical theory of communication. Bell System Technical Journal, "
        "27(3), 379–423.",
    ),
    "sidak1967": Work(
        "Šidák's correction",
        "Šidák, 1967",
        "Šidák, Z. (1967). Rectangular confidence regions for the means of multivariate normal "
        "distributions. Journal of the American Statistical Association, 62(318), 626–633.",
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
    "sprouse2012": Work(
        "differences of differences in z-scores",
        "Sprouse et al., 2012",
        "Sprouse, J., Wagers, M., & Phillips, C. (2012). A test of the relation between working-memory "
        "capacity and syntactic island effects. Language, 88(1), 82–123.",
    ),
    "taylor1953": Work(
        "cloze probabilities",
        "Taylor, 1953",
        "Taylor, W. L. (1953). “Cloze procedure”: A new tool for measuring readability. Journalism "
        "Quarterly, 30(4), 415–433.",
    ),
    "tukey1949": Work(
        "Tukey's correction",
        "Tukey, 1949",
        "Tukey, J. W. (1949). Comparing individual means in the analysis of variance. Biometrics, 5(2), "
        "99–114.",
    ),
    "tukey1977": Work(
        "fences for outliers",
        "Tukey, 1977",
        "Tukey, J. W. (1977). Exploratory data analysis. Addison-Wesley.",
    ),
    "vehtari2021": Work(
        "",
        "Vehtari et al., 2021",
        "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). Rank-normalization, "
        "folding, and localization: An improved R-hat for assessing convergence of MCMC. Bayesian Analysis, "
        "16(2), 667–718.",
    ),
    "wagenmakers2010": Work(
        "",
        "Wagenmakers et al., 2010",
        "Wagenmakers, E.-J., Lodewyckx, T., Kuriyal, H., & Grasman, R. (2010). Bayesian hypothesis testing "
        "for psychologists: A tutorial on the Savage–Dickey method. Cognitive Psychology, 60(3), 158–189.",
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
