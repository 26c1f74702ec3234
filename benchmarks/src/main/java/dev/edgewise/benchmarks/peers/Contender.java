package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.time.Duration;

/**
 * One system with one kind of work, which takes its turns in the rounds.
 *
 * @param inFlight how many requests are kept open for its rate
 * @param jobsPerRequest more than one for an array
 */
record Contender(String name, LoadTarget target, JobCosts costs, int inFlight, int jobsPerRequest) {
  static final int IN_FLIGHT = 64;
  private static final Duration TIMED = Duration.ofSeconds(2);
  private static final Duration TIMED_ALONE = Duration.ofSeconds(1);

  Contender(String name, LoadTarget target, JobCosts costs) {
    this(name, target, costs, IN_FLIGHT, 1);
  }

  /** One request at a time takes other paths through the code, which must be compiled too. */
  void warmUp(Duration time) throws InterruptedException {
    run(target, inFlight, time.dividedBy(2));
    run(target, 1, time.dividedBy(8));
    run(target, inFlight, time.multipliedBy(3).dividedBy(8));
  }

  void takeTurn(RoundResults figures) throws IOException, InterruptedException {
    JobCosts.Count count = costs.begin();
    Measurement busy = run(target, inFlight, TIMED);
    JobCosts.Used used = count.end();
    double jobs = (double) busy.succeeded() * jobsPerRequest;
    figures.add(name + ": jobs/s", busy.rate() * jobsPerRequest);
    figures.add(name + ": processor us a job", used.processorMicros() / jobs);
    figures.add(name + ": syncs a job", used.syncs() / jobs);
    figures.add(name + ": system calls a job", used.systemCalls() / jobs);
    figures.add(name + ": kB allocated a job", used.allocatedBytes() / jobs / 1_000);
    if (jobsPerRequest == 1) {
      figures.add(name + ": p50 ms", run(target, 1, TIMED_ALONE).latencyMs().p50());
    }
  }

  static Measurement run(LoadTarget target, int inFlight, Duration time)
      throws InterruptedException {
    return SideBySide.requireNoFailures(
        new LoadDriver(target, LoadDriver.Listener.NONE, Progress.SILENT)
            .closedLoop(
                Product.jobsFor(time, Duration.ZERO, 1), inFlight, SideBySide.COMPLETION_TIMEOUT));
  }
}
