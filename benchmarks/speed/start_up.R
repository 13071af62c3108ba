# The peer of start_up.py, which times the whole process. Usage: Rscript start_up.R FILE
data <- read.csv(commandArgs(TRUE)[1])
invisible(maxstat::maxstat.test(survival::Surv(os_months, status) ~ G1, data, smethod = "LogRank",
                                pmethod = "condMC", B = 10000))
