package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.time.Duration;

/** The rate of a node that has just started, beside that of a warm one, with one job in flight. */
record FreshNode(RoundResults figures, int rounds) {
  /* A fresh node is slow because it shares the cores with its compilers. The ahead-of-time cache of
   * JDK 25 does not change that, so the launcher does not use it. */

  private static final int SLOTS = 16;
  private static final Duration WARM_UP = Duration.ofSeconds(60);
  private static final Duration FIRST = Duration.ofSeconds(10);
  private static final Duration TIMED_WARM = Duration.ofSeconds(3);

  void run() throws IOException, InterruptedException {
    try (EdgewiseSite warm = new EdgewiseSite(1, SLOTS)) {
      LoadTarget reference = warm.target(Work.NOTHING);
      Contender.run(reference, 1, WARM_UP);
      figures.inRounds(
          rounds,
          round -> {
            try (EdgewiseSite fresh = new EdgewiseSite(1, SLOTS)) {
              figures.add(
                  "Fresh node: jobs/s", Contender.run(fresh.target(Work.NOTHING), 1, FIRST).rate());
            }
            figures.add("Warm node: jobs/s", Contender.run(reference, 1, TIMED_WARM).rate());
            figures.addRatio("Fresh node: jobs/s", "Warm node: jobs/s");
          });
    }
  }
}
