# Times one job in RBesT or BayesPPD. benchmarks/peers.py sends its name and a list of inputs as
# JSON, and reads back the seconds and the answer for each.

suppressPackageStartupMessages({
  library(RBesT)
  library(BayesPPD)
})

# A table's rows are weight and two parameters, as RBesT takes a component.
mixture <- function(make, rows, ...) do.call(make, c(asplit(rows[, 1:3, drop = FALSE], 1), ...))
superior <- decision2S(0.975, 0, lower.tail = FALSE)

# Each job builds its arguments, and returns the part that is timed.
jobs <- list(
  summary = function(y, n, y_hist, n_hist, slice_width, burn_in) {
    history <- cbind(y_hist, n_hist)
    # Its default 10,000 draws give only two decimals, so fewer would not be the same answer.
    function() {
      fit <- two.grp.random.a0(
        "Bernoulli", y, n,
        historical = history, slice.widths = slice_width, nMC = 10000, nBI = burn_in
      )
      draws <- fit$posterior.samples[["posterior samples of mu_c"]]
      c(mean(draws), sd(draws), quantile(draws, c(0.5, 0.025, 0.975), names = FALSE))
    }
  },
  quantile = function(p, control) {
    control <- mixture(mixbeta, control)
    function() qmix(control, p)
  },
  probability = function(treated, control) {
    treated <- mixture(mixbeta, treated)
    control <- mixture(mixbeta, control)
    function() pmixdiff(treated, control, 0, lower.tail = FALSE)
  },
  interval = function(treated, control) {
    treated <- mixture(mixbeta, treated)
    control <- mixture(mixbeta, control)
    function() qmixdiff(treated, control, c(0.025, 0.975))
  },
  binary_curve = function(true_t, n_t, prior_t, true_c, n_c, prior_c) {
    prior_t <- mixture(mixbeta, prior_t)
    prior_c <- mixture(mixbeta, prior_c)
    function() oc2S(prior_t, prior_c, n_t, n_c, superior, eps = 1e-6)(true_t, true_c)
  },
  normal_curve = function(true_t, n_t, prior_t, true_c, n_c, prior_c, sigma) {
    prior_t <- mixture(mixnorm, prior_t, sigma = sigma)
    prior_c <- mixture(mixnorm, prior_c, sigma = sigma)
    # An Ngrid below its default of 10 is quicker, but at 5 the error is already twice as large.
    function() oc2S(prior_t, prior_c, n_t, n_c, superior, sigma, sigma)(true_t, true_c)
  }
)

fastest <- function(calculate, budget) {
  times <- c()
  while (length(times) < 2 || sum(times) < budget) {
    cpu_start <- proc.time()
    start <- Sys.time()
    answer <- calculate()
    elapsed <- as.double(Sys.time()) - as.double(start)
    # Waiting for a busy machine must not count against the peer. CPU time is in whole milliseconds.
    times <- c(times, min(elapsed, sum((proc.time() - cpu_start)[1:2]) + 0.002))
  }
  list(seconds = min(times), answer = answer)
}

set.seed(1)
asked <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
results <- lapply(asked$inputs, function(input) {
  fastest(do.call(jobs[[asked$job]], input), asked$budget)
})
cat(jsonlite::toJSON(results, auto_unbox = TRUE, digits = NA))
