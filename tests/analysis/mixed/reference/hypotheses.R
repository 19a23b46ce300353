# Writes hypotheses.json: what emmeans gives for the hypotheses in test_hypotheses.py, on four shared cases.
#   Rscript tests/analysis/mixed/reference/hypotheses.R ../shared/data/mixed-models
suppressMessages({library(lmerTest); library(ordinal); library(glmmTMB); library(emmeans)})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)
read <- function(name, factors) {
  d <- read.csv(file.path(commandArgs(trailingOnly = TRUE)[1], name), stringsAsFactors = TRUE)
  for (each in factors) d[[each]] <- factor(d[[each]])
  d
}
rows <- function(found, ...) {
  raw <- as.data.frame(test(found, adjust = "none", by = NULL, ...))
  se <- which(names(raw) == "SE")
  adjusted <- test(found, adjust = "holm", by = NULL, ...)$p.value
  data.frame(estimate = raw[[se - 1]], se = raw$SE, df = raw$df, p = raw$p.value, p_adjusted = adjusted)
}
tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5))
found <- list(emmeans = as.character(packageVersion("emmeans")))

cake <- lmer(angle ~ recipe * temp + (1 | replicate/recipe), read("cake.csv", c("temp", "replicate")), control = tight)
recipes <- emmeans(cake, "recipe")
planned <- contrast(recipes, list(a = c(1, -1 / 2, -1 / 2), b = c(0, 1, -1)))
simple <- contrast(emmeans(cake, ~ recipe | temp), "revpairwise")
joint <- joint_tests(cake, by = "temp")
found$cake <- list(
  planned = rows(planned), control = rows(contrast(emmeans(cake, "temp"), "trt.vs.ctrl", ref = 1)),
  simple = rows(simple), equivalence = rows(planned[2], delta = 3),
  joint = data.frame(statistic = joint$F.ratio, den_df = joint$df2, p = joint$p.value)
)

d <- read("sim_maximal.csv", character())
cells <- emmeans(lmer(y ~ a * b + (1 + a * b | participant) + (1 + a * b | item), d, control = tight), c("a", "b"),
                 at = list(a = c(-0.5, 0.5), b = c(-0.5, 0.5)))
found$maximal <- list(
  planned = rows(contrast(cells, list(c(1, 0, 0, -1)))), simple = rows(contrast(cells, "revpairwise", by = "b")),
  equivalence = rows(contrast(cells, list(c(1, -1, -1, 1))), delta = 0.6)
)

# glmer's own standard errors come from a rough numerical Hessian.
verbagg <- glmmTMB(r2 ~ Anger + btype * situ + (1 | id) + (1 | item), read("VerbAgg.csv.gz", "id"), binomial)
cells <- update(emmeans(verbagg, c("situ", "btype")), df = Inf)
weights <- list(c(0, 1, -1, 0, 0, 0))
found$verbagg <- list(
  planned = rows(contrast(cells, weights)), simple = rows(contrast(cells, "revpairwise", by = "btype")),
  chance = rows(contrast(cells, "identity", offset = -qlogis(0.4))),
  equivalence = rows(contrast(regrid(cells), weights), delta = 0.2)
)

wine <- clmm(rating ~ temp * contact + (1 | judge), read("wine.csv", c("rating", "judge")))
cells <- emmeans(wine, c("contact", "temp"))
ratings <- emmeans(wine, c("contact", "temp"), mode = "mean.class")
weights <- list(c(0, -1, 1, 0))
found$wine <- list(
  planned = rows(contrast(cells, weights)), simple = rows(contrast(cells, "revpairwise", by = "temp")),
  chance = rows(contrast(ratings, "identity", offset = -3)), size = rows(contrast(ratings, weights)),
  equivalence = rows(contrast(cells, list(c(1, -1, -1, 1))), delta = 2)
)

json <- vapply(found, function(each) jsonlite::toJSON(each, auto_unbox = TRUE, digits = I(7), na = "null"), "")
writeLines(c("{", paste(sprintf('"%s": %s', names(found), json), collapse = ",\n"), "}"),
           "tests/analysis/mixed/reference/hypotheses.json")
