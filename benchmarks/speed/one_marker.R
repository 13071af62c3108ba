# The peers of one_marker.py. Usage: Rscript one_marker.R TASK FILE. Prints the task's seconds.
suppressMessages({library(survival); library(splines)})
arguments <- commandArgs(TRUE)
data <- na.omit(read.csv(arguments[2]))

# Repeats a quick task until the clock's millisecond does not matter.
timed <- function(work) {
  first <- system.time(work())[["elapsed"]]
  repeats <- if (first > 1) 0 else ceiling(0.3 / max(first, 0.03))
  cat(if (repeats) system.time(for (i in seq_len(repeats)) work())[["elapsed"]] / repeats else first)
}

searched <- function() {
  maxstat::maxstat.test(Surv(years, status) ~ G0, data, smethod = "LogRank", pmethod = "condMC", B = 9999)
}

# What a fixed-cut job reports, with the chi-square p.
fixed <- function() {
  survfit(Surv(years, status) ~ I(G0 > 0), data, conf.type = "log-log")
  survdiff(Surv(years, status) ~ I(G0 > 0), data)
  cox.zph(coxph(Surv(years, status) ~ I(G0 > 0), data, x = TRUE))
  coxph(Surv(years, status) ~ I(G0 > median(G0)), data)
  coxph(Surv(years, status) ~ G0, data)
  coxph(Surv(years, status) ~ ns(G0, df = 3), data)
}

timed(get(arguments[1]))
