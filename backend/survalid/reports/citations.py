"""The works that methods paragraphs cite."""

WORKS = {
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y. Controlling the false discovery "
    "rate: a practical and powerful approach to multiple testing. J R Stat Soc B 1995;57:289-300.",
    "DerSimonian and Laird, 1986": "DerSimonian R, Laird N. Meta-analysis in clinical trials. "
    "Control Clin Trials 1986;7:177-188.",
    "Graf et al., 1999": "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison "
    "of prognostic classification schemes for survival data. Stat Med 1999;18:2529-2545.",
    "Grambsch and Therneau, 1994": "Grambsch P, Therneau T. Proportional hazards tests and "
    "diagnostics based on weighted residuals. Biometrika 1994;81:515-526.",
    "Harrell et al., 1982": "Harrell F, Califf R, Pryor D, Lee K, Rosati R. Evaluating the yield "
    "of medical tests. JAMA 1982;247:2543-2546.",
    "Heinze and Schemper, 2001": "Heinze G, Schemper M. A solution to the problem of monotone "
    "likelihood in Cox regression. Biometrics 2001;57:114-119.",
    "Hothorn and Lausen, 2003": "Hothorn T, Lausen B. On the exact distribution of maximally "
    "selected rank statistics. Comput Stat Data Anal 2003;43:121-137.",
    "Knapp and Hartung, 2003": "Knapp G, Hartung J. Improved tests for a random effects "
    "meta-regression with a single covariate. Stat Med 2003;22:2693-2710.",
    "Miller and Siegmund, 1982": "Miller R, Siegmund D. Maximally selected chi square statistics. "
    "Biometrics 1982;38:1011-1016.",
    "Nogueira et al., 2018": "Nogueira S, Sechidis K, Brown G. On the stability of feature "
    "selection algorithms. J Mach Learn Res 2018;18(174):1-54.",
    "Ognibene et al., 2023": "Ognibene M, Pezzolo A, Cavanna R, Cangelosi D, Sorrentino S, Parodi "
    "S. A simple, test-based method to control the overestimation bias in the analysis of "
    "potential prognostic tumour markers. Cancers 2023.",
    "Pang and Jung, 2013": "Pang H, Jung SH. Sample size considerations of prediction-validation "
    "methods in high-dimensional data for survival outcomes. Genet Epidemiol 2013;37:276-282.",
    "Pittelkow and Wilson, 2009": "Pittelkow, Wilson. Simpler evaluation of predictions and "
    "signature stability for gene expression data. 2009.",
    "Schoenfeld, 1983": "Schoenfeld DA. Sample-size formula for the proportional-hazards "
    "regression model. Biometrics 1983;39:499-503.",
    "Simon et al., 2011": "Simon N, Friedman J, Hastie T, Tibshirani R. Regularization paths for "
    "Cox's proportional hazards model via coordinate descent. J Stat Softw 2011;39(5):1-13.",
    "Stephens, 2017": "Stephens M. False discovery rates: a new deal. Biostatistics "
    "2017;18:275-294.",
    "Uno et al., 2007": "Uno H, Cai T, Tian L, Wei LJ. Evaluating prediction rules for t-year "
    "survivors with censored regression models. J Am Stat Assoc 2007;102:527-537.",
}


def references(methods: str) -> list[str]:
    """The full reference of each work that a paragraph cites."""
    return [reference for short, reference in sorted(WORKS.items()) if short in methods]
