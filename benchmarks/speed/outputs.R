# The peers of outputs.py. Usage: Rscript outputs.R FORMAT FILE. Prints the seconds for one output.
arguments <- commandArgs(TRUE)
format <- arguments[1]
data <- read.csv(arguments[2])
file <- tempfile()

timed <- function(work, repeats) {
  work()
  cat(system.time(for (i in seq_len(repeats)) work())[["elapsed"]] / repeats)
}

if (format == "csv") {
  timed(function() write.csv(data, file, row.names = FALSE), 2)
} else {
  fit <- survival::survfit(survival::Surv(os_months, status) ~ G1 > 0, data, conf.type = "log-log")
  ticks <- pretty(c(0, max(data$os_months)))
  at_risk <- matrix(summary(fit, times = ticks, extend = TRUE)$n.risk, ncol = 2)
  timed(function() {
    switch(format,
      svg = svg(file, 5.8, 4.8),
      pdf = cairo_pdf(file, 5.8, 4.8),
      png = png(file, 5.8, 4.8, units = "in", res = 300)
    )
    par(mar = c(7, 4, 2, 1))
    plot(fit, conf.int = TRUE, mark.time = TRUE, col = 1:2, xlab = "Time", ylab = "Event-free")
    legend("topright", c("Low", "High"), col = 1:2, lty = 1)
    for (k in 1:2) mtext(at_risk[, k], side = 1, line = 3.5 + k, at = ticks)
    dev.off()
  }, 10)
}
