package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.Job;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** How much of the waiting work goes to a node that joins a busy one of the same size. */
public final class Joining {
  private static final int SLOTS = 2;
  private static final Duration MEAN_WORK = Duration.ofSeconds(2);
  private static final String NEWCOMER = "newcomer";

  private Joining() {}

  public static void main(String[] words) throws IOException, InterruptedException {
    Arguments arguments = new Arguments("Joining [JOBS [SEEDS]]", List.of(words));
    int jobs = arguments.count(0, 50);
    int seeds = arguments.count(1, 3);
    for (int seed = 1; seed <= seeds; seed++) {
      measure(jobs, seed);
    }
  }

  private static void measure(int jobs, int seed) throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet()) {
      NodeProcess first = start(fleet, "first");
      try (Submitter submitter = new Submitter(first, fleet.token())) {
        submitter.warmUp();
        List<Job> accepted =
            submitter.submitInOrder(
                WaitingCommand.unevenSizes(jobs, MEAN_WORK, seed).stream()
                    .map(work -> WaitingCommand.job(work).build()));
        start(fleet, NEWCOMER);
        Instant seen = Instant.now();
        System.out.printf(
            "%s, seed %d: %s%n",
            Product.policy(first), seed, describe(submitter.awaitAll(accepted), seen));
      }
    }
  }

  private static NodeProcess start(LocalFleet fleet, String name)
      throws IOException, InterruptedException {
    return fleet.start(List.of(new LocalFleet.Member(name, "slots: " + SLOTS))).get(0);
  }

  private static String describe(List<Job> jobs, Instant seen) {
    List<Job> taken = jobs.stream().filter(job -> NEWCOMER.equals(job.node())).toList();
    // The newcomer may start a job before a poll has seen it.
    Instant joined = earliest(Stream.concat(Stream.of(seen), taken.stream().map(Joining::started)));
    List<Job> waiting = jobs.stream().filter(job -> !started(job).isBefore(joined)).toList();
    if (waiting.isEmpty()) {
      return "every job had started before the node joined; ask for more jobs";
    }
    // A paused job cannot move, so the waiting work alone would hide a node that starts too many.
    Duration alone = Duration.between(earliest(jobs.stream().map(Joining::started)), joined);
    double left = workSeconds(jobs) - SLOTS * Product.seconds(alone);
    return String.format(
        Locale.ROOT,
        "the newcomer ran %d of %d waiting jobs, %.1f of %.1f s: %.2f of its even part;"
            + " %.2f if the rest of the started jobs counts too",
        taken.size(),
        waiting.size(),
        workSeconds(taken),
        workSeconds(waiting),
        workSeconds(taken) / (workSeconds(waiting) / 2),
        workSeconds(taken) / (left / 2));
  }

  private static Instant started(Job job) {
    return requireNonNull(job.startedAt());
  }

  private static Instant earliest(Stream<Instant> times) {
    return times.min(Comparator.naturalOrder()).orElseThrow();
  }

  private static double workSeconds(List<Job> jobs) {
    return jobs.stream().mapToDouble(job -> Product.seconds(requireNonNull(job.runTime()))).sum();
  }
}
