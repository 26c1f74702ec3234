package dev.edgewise.benchmarks;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.ServerQueue;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One OnDisc quote of a queue of some length. */
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Quoting extends Microbenchmark {
  @Param({"1000", "100000"})
  int queued;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ServerQueue<Integer> queue = Policy.ONDISC.newQueue(Fairness.NONE);

  @Setup
  public void fill() {
    for (int job = 0; job < queued; job++) {
      queue.add(job, random.nextInt(1, 11), random.nextLong(1, 1_000_000));
    }
  }

  @Benchmark
  public Quote quote() {
    return queue.quote(new Demand(random.nextInt(1, 11), random.nextLong(1, 1_000_000), 0, 0));
  }
}
