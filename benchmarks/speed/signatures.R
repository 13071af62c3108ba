# The signature pipelines in R: whole-matrix screens, then survival::coxph.fit or glmnet.
# Usage, with the files that signatures.py writes in FOLDER:
#   Rscript signatures.R FOLDER validate METHOD PERMUTATIONS
#     prints CPU seconds for the real data and for one permutation, then the first model's genes
#   Rscript signatures.R FOLDER fold METHOD...
#     prints CPU seconds for the first fold's model by each method
suppressMessages(library(survival))
args <- commandArgs(TRUE)
patients <- read.csv(file.path(args[1], "patients.csv"))  # sorted by time
n <- nrow(patients)
time <- patients$time
event <- patients$event == 1
fold <- patients$fold
age <- if (is.null(patients$age)) matrix(0, n, 0) else scale(patients$age)
file <- file.path(args[1], "values.bin")
z <- scale(matrix(readBin(file, "double", file.size(file) / 8), n))
absent <- which(is.na(z))
z[absent] <- 0
z2 <- z^2
control <- coxph.control()
critical <- qchisq(0.001, 1, lower.tail = FALSE)

cox <- function(x, train, init = NULL) {
  y <- cbind(time[train], event[train])
  coxph.fit(x, y, NULL, NULL, init, control, NULL, "efron", NULL, resid = FALSE)
}

impute <- function(train, rows) {
  z[absent] <<- 0
  trains <- tabulate(rows[train], n)
  gene <- (absent - 1) %/% n + 1
  unseen <- tabulate(gene[trains[(absent - 1) %% n + 1] > 0], ncol(z))
  z[absent] <<- (drop(trains %*% z) / (sum(train) - unseen))[gene]
  z2[absent] <<- z[absent]^2
}

# `rows` pairs each sorted patient with a row of z. `sums` adds a matrix's rows over each event's
# risk set: on BLAS when events are few, and otherwise by one running sum. Ties are Breslow's, and
# a covariate keeps its coefficient, both of which save work.
risk_sets <- function(train, rows) {
  weight <- as.numeric(train)
  if (ncol(age)) weight <- weight * exp(age[, 1] * cox(age[train, , drop = FALSE], train)$coef)
  first <- match(time, time)[train & event]
  total <- rev(cumsum(rev(weight)))[first]
  expected <- numeric(n)
  expected[rows] <- weight * c(0, cumsum(1 / total))[findInterval(seq_len(n), first) + 1]
  if (length(first) < 200) {
    at_risk <- matrix(0, length(first), n)
    at_risk[, rows] <- outer(first, seq_len(n), "<=") * rep(weight, each = length(first))
    sums <- function(x) at_risk %*% x
  } else {
    sums <- function(x) {
      running <- cumsum(x[rev(rows), , drop = FALSE] * rev(weight))
      dim(running) <- dim(x)
      before <- c(0, running[n, -ncol(x)])
      running[n + 1 - first, , drop = FALSE] - rep(before, each = length(first))
    }
  }
  list(sums = sums, total = total, expected = expected, died = tabulate(rows[train & event], n))
}

score_terms <- function(x, x2, sets) {
  list(u = drop((sets$died - sets$expected) %*% x),
       v = drop(sets$expected %*% x2) - colSums((sets$sums(x) / sets$total)^2))
}

# The genes whose likelihood ratio passes, or else the `best` few. Every gene takes Newton steps at
# once, and leaves as soon as its verdict is plain: most do after the first, the score test.
passing <- function(train, rows, genes = NULL, best = 0) {
  sets <- risk_sets(train, rows)
  terms <- if (is.null(genes)) score_terms(z, z2, sets) else
    score_terms(z[, genes, drop = FALSE], z2[, genes, drop = FALSE], sets)
  if (is.null(genes)) genes <- seq_len(ncol(z))
  beta <- terms$u / terms$v
  reached <- numeric(ncol(z))
  for (iteration in 1:20) {
    if (!length(genes)) break
    x <- if (length(genes) == ncol(z)) z else z[, genes, drop = FALSE]
    weight <- exp(x * rep(beta, each = n))
    total <- sets$sums(weight)
    weight <- weight * x
    mean <- sets$sums(weight) / total
    observed <- drop(sets$died %*% x)
    ratio <- reached[genes] <- 2 * (beta * observed - colSums(log(total / sets$total)))
    u <- observed - colSums(mean)
    v <- colSums(sets$sums(weight * x) / total - mean^2)
    bar <- if (best) -sort(-reached, partial = best)[best] else critical
    open <- which(ratio + 4 * u^2 / v >= bar & (if (best) u^2 / v > 1e-6 else ratio < bar))
    genes <- genes[open]
    beta <- (beta + u / v)[open]
  }
  if (best) order(-reached)[seq_len(best)] else which(reached >= critical)
}

top <- function(train, rows) {
  terms <- score_terms(z, z2, risk_sets(train, rows))
  statistic <- terms$u^2 / terms$v
  best <- which(statistic >= -sort(-statistic, partial = 3)[3])
  best[order(-statistic[best])]
}

top_by_ratio <- function(train, rows) passing(train, rows, best = 3)

forward <- function(train, rows) {
  waiting <- passing(train, rows)
  x <- z[rows[train], waiting, drop = FALSE]
  chosen <- integer()
  base <- cox(age[train, , drop = FALSE], train)
  while (length(left <- setdiff(seq_along(waiting), chosen))) {
    held <- cbind(age[train, , drop = FALSE], x[, chosen, drop = FALSE])
    fits <- lapply(left, function(j) cox(cbind(held, x[, j]), train, c(base$coefficients, 0)))
    gains <- vapply(fits, function(fit) fit$loglik[2], 0) - tail(base$loglik, 1)
    if (2 * max(gains) < critical) break
    chosen <- c(chosen, left[which.max(gains)])
    base <- fits[[which.max(gains)]]
  }
  waiting[chosen]
}

inner_folds <- function(train, folds) {
  inner <- integer(n)
  inner[which(train)[order(!event[train])]] <- rep_len(seq_len(folds), sum(train))
  inner
}

# Nested in ten inner folds, each of which tests only the survivors so far.
consensus <- function(train, rows) {
  inner <- inner_folds(train, 10)
  genes <- NULL
  for (k in 1:10) {
    genes <- passing(train & inner != k, rows, genes)
    if (!length(genes)) break
  }
  genes
}

# One fold: (its genes, whom it calls high risk).
fit_fold <- function(select, train, rows) {
  if (length(absent)) impute(train, rows)
  genes <- select(train, rows)
  if (!length(genes)) return(list(genes = genes, high = logical(n)))
  x <- cbind(age, z[rows, genes, drop = FALSE])
  risk <- drop(x %*% cox(x[train, , drop = FALSE], train)$coefficients)
  list(genes = genes, high = risk > median(risk[train]))
}

cross_validate <- function(select, rows) {
  high <- logical(n)
  for (k in max(fold):0) {
    model <- fit_fold(select, fold != k, rows)
    high[fold == k] <- model$high[fold == k]
  }
  if (any(high)) survdiff(Surv(time, event) ~ high)
  model$genes
}

# It is told which penalties Survalid tried, which no user could know.
tune <- function(method, train) {
  if (length(absent)) impute(train, seq_len(n))
  glmnet::cv.glmnet(
    cbind(age, z)[train, ], Surv(time, event)[train], family = "cox",
    alpha = mixtures[[method]], foldid = inner_folds(train, 5)[train],
    lambda = scan(file.path(args[1], method), quiet = TRUE),
    penalty.factor = rep(0:1, c(ncol(age), ncol(z)))
  )
}
mixtures <- c(lasso = 1, elastic_net = 0.5, ridge = 0)

cpu <- function(work) sum(system.time(suppressWarnings(work), gcFirst = FALSE)[1:2])

# The clock counts milliseconds, so quick work is repeated, once R has compiled it.
cpu_each <- function(work) {
  if ((first <- cpu(work())) > 0.5) return(first)
  cpu(work())
  repeats <- ceiling(0.05 / max(cpu(work()), 0.001))
  cpu(for (i in seq_len(repeats)) work()) / repeats
}

set.seed(1)
if (args[2] == "fold") {
  if (any(args %in% names(mixtures))) invisible(loadNamespace("glmnet"))
  cat(sapply(args[-(1:2)], function(method) cpu_each(function() {
    if (method %in% names(mixtures)) tune(method, fold != 0) else
      fit_fold(get(method), fold != 0, seq_len(n))
  })))
} else {
  select <- get(args[3])
  cpu(select(fold != 0, seq_len(n))) -> warm
  real <- cpu(genes <- cross_validate(select, seq_len(n)))
  permuted <- replicate(as.integer(args[4]), cpu(cross_validate(select, sample(n))))
  cat(real, mean(permuted), genes - 1)
}
