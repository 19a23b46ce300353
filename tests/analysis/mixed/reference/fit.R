# Fits each model of a job file from generate.py, and writes a line of JSON for each.
suppressMessages({library(lmerTest); library(ordinal); library(glmmTMB); library(emmeans)})
paths <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::read_json(paths[1], simplifyVector = TRUE)
or <- function(value, default) if (is.null(value)) default else value

variances <- function(terms) unname(Map(function(group, term) {
  list(group = gsub("[()]|\\.[0-9]+$", "", group), terms = I(colnames(term)), variance = I(unname(diag(term))))
}, names(terms), terms))

describe <- function(settings) {
  d <- read.csv(job$table, stringsAsFactors = TRUE)
  for (name in c(job$groups, settings$factors)) d[[name]] <- factor(d[[name]])
  for (name in names(settings$reference)) d[[name]] <- relevel(d[[name]], settings$reference[[name]])
  options(contrasts = rep(paste0("contr.", or(settings$contrasts, "treatment")), 2))
  formula <- as.formula(settings$formula)
  family <- or(settings$family, "gaussian")
  link <- or(settings$link, if (family == "poisson") "log" else "logit")
  if (family == "gaussian") {
    tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5))
    model <- lmer(formula, d, REML = or(settings$reml, TRUE), control = tight)
  } else if (family == "ordinal") {
    d[[all.vars(formula)[1]]] <- factor(d[[all.vars(formula)[1]]])
    model <- clmm(formula, d, link = link)
  } else {
    model <- glmer(formula, d, get(family)(link), glmerControl(tolPwrss = 1e-12))
  }
  table <- coef(summary(model))
  found <- list(
    n = nobs(model), loglik = as.numeric(logLik(model)), aic = AIC(model), bic = BIC(model),
    estimate = as.list(table[, 1]), se = as.list(table[, 2]), random = variances(VarCorr(model))
  )
  if (family == "gaussian") {
    tests <- anova(model)
    if (!is.null(settings$centred)) {
      used <- d[rownames(model.frame(model)), ]
      for (name in c("x", "z", "gappy")) used[[paste0(name, "_c")]] <- used[[name]] - mean(used[[name]])
      tests <- anova(lmer(as.formula(settings$centred), used, control = tight))
      rownames(tests) <- gsub("_c", "", rownames(tests))
    }
    found$df <- as.list(table[, "df"])
    found$singular <- isSingular(model)
    found$anova <- data.frame(term = rownames(tests), statistic = tests$F, den_df = tests$DenDF)
    # lmerTest's type III tests go wrong for a factor nested in another, and for badly scaled columns.
    if (grepl("age/three|tiny", settings$formula)) {
      tests <- joint_tests(model, lmer.df = "satterthwaite", data = d)
      found$anova <- data.frame(term = tests$`model term`, statistic = tests$F.ratio, den_df = tests$df2)
    }
  } else if (family != "ordinal" && link != "probit") {
    # glmer's own standard errors come from a rough numerical Hessian.
    exact <- glmmTMB(formula, d, get(family)(link))
    if (exact$sdr$pdHess) found$se <- as.list(coef(summary(exact))$cond[, 2])
  }
  if (grepl("~ three \\* a", settings$formula)) {
    means <- emmeans(model, c("a", "three"), lmer.df = "satterthwaite", data = d)
    found$means <- setNames(summary(means)[3:5], c("estimate", "se", "df"))
    found$tukey <- summary(pairs(means, adjust = "tukey"))$p.value
    found$holm <- summary(pairs(means, adjust = "holm"))$p.value
  }
  found
}

lines <- vapply(names(job$models), function(name) {
  message(name)
  found <- suppressMessages(suppressWarnings(describe(job$models[[name]])))
  sprintf('"%s": %s', name, jsonlite::toJSON(found, auto_unbox = TRUE, digits = I(9), na = "null"))
}, "")
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), paths[2])
