# The peer of scoring.py. Usage: Rscript scoring.R FILE
# Prints the concordance and the median seconds, by survival's functions and then by its fitters.
suppressMessages(library(survival))
data <- read.csv(commandArgs(TRUE)[1])

risk_score <- function() {
  x <- as.matrix(data[c("G1", "G2", "G3")])
  x <- x - rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  x[is.na(x)] <- 0
  drop(x %*% c(0.5, -0.5, 0.2))
}

functions <- function() {
  y <- Surv(data$os_months, data$status)
  score <- risk_score()
  high <- score > median(score)
  survfit(y ~ high, conf.type = "log-log")
  survdiff(y ~ high)
  coxph(y ~ high)
  coxph(y ~ score)$concordance[["concordance"]]
}

fitters <- function() {
  y <- Surv(data$os_months, data$status)
  score <- risk_score()
  high <- score > median(score)
  survfitKM(factor(high), y, conf.type = "log-log")
  survival:::survdiff.fit(y, high)
  for (x in list(as.numeric(high), score)) {
    coxph.fit(matrix(x), y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)
  }
  concordancefit(y, score, reverse = TRUE)$concordance
}

for (work in list(functions, fitters)) {
  concordance <- work()
  times <- replicate(if (nrow(data) > 5000) 5 else 31, {
    start <- Sys.time()
    work()
    as.numeric(Sys.time() - start, units = "secs")
  })
  cat(concordance, median(times), "")
}
