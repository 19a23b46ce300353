# Times one fit with its standard errors. mixed_speed.py passes a case as JSON and reads the JSON printed.
case <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE)[1])
data <- read.csv(case$path)
for (name in case$factors) data[[name]] <- factor(data[[name]])
formula <- as.formula(case$formula)
suppressMessages(library(case$engine, character.only = TRUE))

fit <- function() {
  if (case$engine == "ordinal") return(clmm(formula, data, link = case$link))
  family <- get(case$family)(case$link)
  if (case$engine == "glmmTMB") return(glmmTMB(formula, data, family, REML = case$reml))
  if (case$family == "gaussian") lmer(formula, data, REML = case$reml) else glmer(formula, data, family)
}
time <- system.time({
  model <- suppressWarnings(suppressMessages(fit()))
  vcov(model)
})
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, na = "null", list(
  cpu = time[["user.self"]] + time[["sys.self"]],
  wall = time[["elapsed"]],
  loglik = as.numeric(logLik(model)),
  version = as.character(packageVersion(case$engine))
)))
