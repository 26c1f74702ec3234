package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import java.io.IOException;
import java.util.List;

/**
 * A command that computes for a given number of steps, and so takes longer on a busy core. The
 * number is in its environment alone.
 */
record Computation(double stepsPerSecond) {
  static final String STEPS_VARIABLE = "STEPS";
  static final List<String> COMMAND =
      List.of(
          "perl",
          "-e",
          "my $x = 1; $x = $x * 48271 %% 2147483647 for 1 .. $ENV{%s}".formatted(STEPS_VARIABLE));

  private static final long TRIAL_STEPS = 10_000_000;
  private static final int TRIALS = 3;

  /** Takes this machine's speed from the fastest of a few runs. */
  static Computation calibrated() throws IOException, InterruptedException {
    ProcessBuilder trial = new ProcessBuilder(COMMAND).inheritIO();
    trial.environment().put(STEPS_VARIABLE, String.valueOf(TRIAL_STEPS));
    double fastest = Double.MAX_VALUE;
    for (int run = 0; run < TRIALS; run++) {
      long start = System.nanoTime();
      if (trial.start().waitFor() != 0) {
        throw new IOException("this command failed: " + COMMAND);
      }
      fastest = Math.min(fastest, Product.secondsSince(start));
    }
    return new Computation(TRIAL_STEPS / fastest);
  }

  long steps(long workMicros) {
    return Math.round(stepsPerSecond * (double) workMicros / 1e6);
  }
}
