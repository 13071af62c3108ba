# The peers of doors.py. Usage: Rscript doors.R TASK FILE. Prints the seconds that the task takes.
suppressMessages(library(survival))
arguments <- commandArgs(TRUE)
task <- arguments[1]
data <- read.csv(arguments[2])
data$high <- data$G1 > 0

timed <- function(work, repeats = 10) {
  work()
  cat(system.time(for (i in seq_len(repeats)) work())[["elapsed"]] / repeats)
}

if (task == "marker") {
  invisible(maxstat::maxstat.test(Surv(os_months, status) ~ G1, data, smethod = "LogRank",
                                  pmethod = "condMC", B = 10000))
} else if (task == "groups") {
  timed(function() {
    survfit(Surv(os_months, status) ~ high, data, conf.type = "log-log")
    survdiff(Surv(os_months, status) ~ high, data)
    coxph(Surv(os_months, status) ~ high, data)
    concordance(Surv(os_months, status) ~ G1, data)
  })
} else {
  fit <- survfit(Surv(os_months, status) ~ high, data, conf.type = "log-log")
  ticks <- pretty(c(0, max(data$os_months)))
  at_risk <- matrix(summary(fit, times = ticks, extend = TRUE)$n.risk, ncol = 2)
  file <- tempfile()
  timed(function() {
    switch(task,
      svg = svg(file, 5.8, 4.8),
      pdf = cairo_pdf(file, 5.8, 4.8),
      png = png(file, 5.8, 4.8, units = "in", res = 300)
    )
    par(mar = c(7, 4, 2, 1))
    plot(fit, conf.int = TRUE, mark.time = TRUE, col = 1:2, xlab = "Time", ylab = "Event-free")
    legend("topright", c("Low", "High"), col = 1:2, lty = 1)
    for (k in 1:2) mtext(at_risk[, k], side = 1, line = 3.5 + k, at = ticks)
    dev.off()
  })
}
