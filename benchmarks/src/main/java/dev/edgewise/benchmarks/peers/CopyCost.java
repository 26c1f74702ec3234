package dev.edgewise.benchmarks.peers;

import dev.edgewise.api.Job;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What a second copy costs. Two sites run side by side, and take turns under load. */
public final class CopyCost {
  private static final int SLOTS = 16;
  private static final int IN_FLIGHT = 64;
  private static final int ROUNDS = 7;
  private static final Duration WARM_UP = Duration.ofSeconds(45);
  private static final Duration TIMED = Duration.ofSeconds(4);
  private static final Duration TIMED_ALONE = Duration.ofSeconds(1);

  private final RoundResults figures = new RoundResults();

  private CopyCost() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    CopyCost run = new CopyCost();
    try (EdgewiseSite one = new EdgewiseSite(ComparedScheduler.NODES, SLOTS, 1);
        EdgewiseSite two = new EdgewiseSite(ComparedScheduler.NODES, SLOTS, 2)) {
      run.compare("no-op", one.halfAway(Work.NOTHING), two.halfAway(Work.NOTHING), WARM_UP);
      run.compare("process", one.halfAway(Work.PROCESS), two.halfAway(Work.PROCESS), TIMED);
    }
    run.figures.print();
  }

  private void compare(String work, LoadTarget one, LoadTarget two, Duration warmUp)
      throws InterruptedException {
    Overhead.run(one, IN_FLIGHT, warmUp, LoadDriver.Listener.NONE);
    Overhead.run(two, IN_FLIGHT, warmUp, LoadDriver.Listener.NONE);
    for (int round = 0; round < ROUNDS; round++) {
      measure("One copy: " + work, one, 1);
      measure("Two copies: " + work, two, 2);
      for (String figure : List.of(" jobs/s", " p50 ms")) {
        figures.addRatio("Two copies: " + work + figure, "One copy: " + work + figure);
      }
    }
  }

  private void measure(String name, LoadTarget target, int copies) throws InterruptedException {
    long[] others = {0};
    LoadDriver.Listener counting =
        (job, due, response, result) ->
            others[0] += result instanceof Job ran && ran.copies() == copies ? 0 : 1;
    figures.add(name + " jobs/s", Overhead.run(target, IN_FLIGHT, TIMED, counting).rate());
    figures.add(name + " p50 ms", Overhead.run(target, 1, TIMED_ALONE, counting).latencyMs().p50());
    if (others[0] > 0) {
      throw new IllegalStateException(
          "%d jobs did not have %d copies".formatted(others[0], copies));
    }
  }
}
