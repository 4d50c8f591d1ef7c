# Reads a JSON list of jobs on standard input, fits each with glm, and writes the answers as JSON.
# A job's `data` is R code for its table. The table goes back too, so Python fits the same one.
library(jsonlite)
if (capabilities("ICU")) icuSetCollate(locale = "en_US")

describe <- function(x) {
  if (is.factor(x)) list(values = as.character(x), levels = I(levels(x)), ordered = is.ordered(x))
  else list(values = x)
}
answer <- function(job) {
  d <- as.data.frame(eval(parse(text = job$data)))
  out <- list(table = if (isTRUE(job$send)) lapply(d, describe))
  call <- list(as.formula(job$formula), binomial, d, na.action = na.exclude,
    control = glm.control(epsilon = 1e-13, maxit = 100))
  if (!is.null(job$weights)) call$weights <- d[[job$weights]]
  m <- try(suppressWarnings(do.call(glm, call)), silent = TRUE)
  if (inherits(m, "try-error")) return(c(out, error = as.character(m)))
  x <- model.matrix(m)
  if (!ncol(x)) return(c(out, error = "empty"))
  if (qr(x)$rank < ncol(x)) return(c(out, error = "collinear"))
  # glm's standard errors lag one step behind its estimates, so take one more.
  m <- suppressWarnings(do.call(glm, c(call, list(start = coef(m)))))
  c(out, list(terms = I(names(coef(m))), coef = unname(coef(m)), se = unname(sqrt(diag(vcov(m)))),
    extreme = max(abs(m$linear.predictors)), nobs = nobs(m), aic = AIC(m), deviance = m$deviance,
    null_deviance = m$null.deviance, link = unname(predict(m)),
    residuals = sapply(c("deviance", "pearson", "response", "working"),
      function(type) unname(residuals(m, type)), simplify = FALSE)))
}
jobs <- fromJSON(readLines(file("stdin"), warn = FALSE), simplifyVector = FALSE)
cat(toJSON(lapply(jobs, answer), auto_unbox = TRUE, digits = NA, na = "null", null = "null"))
