# Runs a script that Florp wrote for brms, and times its sampling without its compiling. bayes.py calls it
# with the script, the draws of each chain and a file for the results.
arguments <- commandArgs(trailingOnly = TRUE)
commandArgs <- function(...) character()
brm <- function(...) brms::brm(..., chains = 0)
print <- summary <- function(...) NULL
suppressMessages(source(arguments[1]))
rm(print, summary)

time <- system.time(fit <- rstan::sampling(
  model$fit@stanmodel, brms::standata(model), chains = 4, warmup = 1000, iter = 1000 + as.integer(arguments[2]),
  refresh = 0, seed = 1
))
model$fit <- fit
draws <- posterior::as_draws_array(brms::rename_pars(model), variable = "^(b_|sd_|cor_|sigma)", regex = TRUE)
jsonlite::write_json(auto_unbox = TRUE, digits = NA, path = arguments[3], list(
  cpu = time[["user.self"]] + time[["sys.self"]],
  version = as.character(packageVersion("brms")),
  divergent = rstan::get_num_divergent(fit),
  posterior = as.data.frame(posterior::summarise_draws(draws, "mean", "sd", ess = posterior::ess_bulk))
))
