# The signature pipelines in R: whole-matrix screens on BLAS, then survival::coxph.fit or glmnet.
# Usage: Rscript signatures.R FOLDER METHOD PERMUTATIONS, with the files that signatures.py writes.
# Prints the CPU seconds for the real data and for one permutation, then the first model's genes.
suppressMessages(library(survival))
args <- commandArgs(TRUE)
patients <- read.csv(file.path(args[1], "patients.csv"))  # sorted by time, with no ties
n <- nrow(patients)
time <- patients$time
event <- patients$event == 1
fold <- patients$fold
file <- file.path(args[1], "values.bin")
z <- scale(matrix(readBin(file, "double", file.size(file) / 8), n))
z2 <- z^2
control <- coxph.control()
critical <- qchisq(0.001, 1, lower.tail = FALSE)

# Events x rows of z: who is at risk. `rows` pairs each sorted patient with a row of z.
risk_sets <- function(train, rows) {
  at_risk <- matrix(0, sum(train & event), n)
  at_risk[, rows] <- outer(time[train & event], time, "<=") * rep(train, each = nrow(at_risk))
  list(at_risk = at_risk, died = tabulate(rows[train & event], n))
}

score_terms <- function(x, x2, sets) {
  weight <- sets$at_risk / rowSums(sets$at_risk)
  hazard <- colSums(weight)
  list(u = drop((sets$died - hazard) %*% x), v = drop(hazard %*% x2) - colSums((weight %*% x)^2))
}

# The genes whose likelihood ratio passes. Every gene takes Newton steps at once, and leaves the
# iteration as soon as its verdict is plain: most do after the first, which is the score test.
passing <- function(train, rows, genes = NULL) {
  sets <- risk_sets(train, rows)
  terms <- if (is.null(genes)) score_terms(z, z2, sets) else
    score_terms(z[, genes, drop = FALSE], z2[, genes, drop = FALSE], sets)
  if (is.null(genes)) genes <- seq_len(ncol(z))
  beta <- terms$u / terms$v
  null <- -sum(log(rowSums(sets$at_risk)))
  passed <- integer()
  for (iteration in 1:20) {
    if (!length(genes)) break
    x <- if (length(genes) == ncol(z)) z else z[, genes, drop = FALSE]
    weight <- exp(x * rep(beta, each = n))
    total <- sets$at_risk %*% weight
    weight <- weight * x
    mean <- (sets$at_risk %*% weight) / total
    observed <- drop(sets$died %*% x)
    ratio <- 2 * (beta * observed - colSums(log(total)) - null)
    u <- observed - colSums(mean)
    v <- colSums((sets$at_risk %*% (weight * x)) / total - mean^2)
    passed <- c(passed, genes[ratio >= critical])
    open <- ratio < critical & ratio + 4 * u^2 / v >= critical
    genes <- genes[open]
    beta <- (beta + u / v)[open]
  }
  sort(passed)
}

cox <- function(x, y, init = NULL) {
  coxph.fit(x, y, NULL, NULL, init, control, NULL, "efron", NULL, resid = FALSE)
}

top <- function(train, rows) {
  terms <- score_terms(z, z2, risk_sets(train, rows))
  statistic <- terms$u^2 / terms$v
  best <- which(statistic >= -sort(-statistic, partial = 3)[3])
  best[order(-statistic[best])]
}

forward <- function(train, rows) {
  waiting <- passing(train, rows)
  x <- z[rows[train], waiting, drop = FALSE]
  y <- Surv(time[train], event[train])
  chosen <- integer()
  beta <- numeric()
  reached <- -sum(log(rev(seq_len(sum(train)))[event[train]]))
  while (length(left <- setdiff(seq_along(waiting), chosen))) {
    fits <- lapply(left, function(j) cox(x[, c(chosen, j), drop = FALSE], y, c(beta, 0)))
    values <- vapply(fits, function(fit) fit$loglik[2], 0)
    best <- which.max(values)
    if (2 * (values[best] - reached) < critical) break
    chosen <- c(chosen, left[best])
    beta <- fits[[best]]$coefficients
    reached <- values[best]
  }
  waiting[chosen]
}

# Nested in ten inner folds, each of which tests only the survivors so far.
consensus <- function(train, rows) {
  inner <- integer(n)
  inner[which(train)[order(!event[train])]] <- rep_len(1:10, sum(train))
  genes <- NULL
  for (k in 1:10) {
    genes <- passing(train & inner != k, rows, genes)
    if (!length(genes)) break
  }
  genes
}

cross_validate <- function(select, rows) {
  high <- logical(n)
  for (k in max(fold):0) {
    train <- fold != k
    genes <- select(train, rows)
    if (!length(genes)) next
    x <- z[rows, genes, drop = FALSE]
    risk <- drop(x %*% cox(x[train, , drop = FALSE], Surv(time[train], event[train]))$coefficients)
    high[!train] <- risk[!train] > median(risk[train])
  }
  if (any(high)) survdiff(Surv(time, event) ~ high)
  genes
}

cpu <- function(work) sum(system.time(suppressWarnings(work))[1:2])
set.seed(1)
if (args[2] == "lasso") {
  suppressMessages(library(glmnet))
  y <- Surv(time, event)
  inner <- integer(n)
  inner[order(!event)] <- rep_len(1:10, n)
  tune <- function(...) cv.glmnet(z, y, family = "cox", foldid = inner, ...)
  whole <- cpu(fit <- tune())
  # Told in advance how far down the penalties Survalid went, which no user could know.
  visited <- fit$lambda[1] * 0.01^((seq_len(as.integer(args[3])) - 1) / 49)
  cat(whole, cpu(tune(lambda = visited)), which(coef(fit, s = "lambda.min")[, 1] != 0) - 1)
} else {
  select <- get(args[2])
  select(fold != 0, seq_len(n)) -> warm
  real <- cpu(genes <- cross_validate(select, seq_len(n)))
  permuted <- replicate(as.integer(args[3]), cpu(cross_validate(select, sample(n))))
  cat(real, mean(permuted), genes - 1)
}
