package dev.edgewise.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.Job;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** How long a batch of commands without estimates takes, beside {@code xargs -P}. */
public final class Makespan {
  private static final int SLOTS = 4;
  private static final Duration MEAN_WORK = Duration.ofSeconds(1);

  private Makespan() {}

  public static void main(String[] words) throws IOException, InterruptedException {
    Arguments arguments = new Arguments("Makespan [JOBS [SEEDS]]", List.of(words));
    int jobs = arguments.count(0, 40);
    int seeds = arguments.count(1, 3);
    for (int seed = 1; seed <= seeds; seed++) {
      List<Duration> sizes = WaitingCommand.unevenSizes(jobs, MEAN_WORK, seed);
      double xargs = xargsSeconds(sizes);
      for (int nodes : List.of(1, 2)) {
        compare(sizes, seed, nodes, xargs);
      }
    }
  }

  private static double xargsSeconds(List<Duration> sizes)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of("xargs", "-P" + SLOTS, "-I@", "env", WaitingCommand.TICKS_VARIABLE + "=@"));
    command.addAll(WaitingCommand.COMMAND);
    Process xargs =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    long start = System.nanoTime();
    try (Writer lines = xargs.outputWriter(UTF_8)) {
      for (Duration work : sizes) {
        lines.write(WaitingCommand.ticks(work) + "\n");
      }
    }
    if (xargs.waitFor() != 0) {
      throw new IOException("xargs ended with code " + xargs.exitValue());
    }
    return Product.secondsSince(start);
  }

  /** The nodes are new, so that they have learned nothing from another batch. */
  private static void compare(List<Duration> sizes, int seed, int nodes, double xargs)
      throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet()) {
      NodeProcess home =
          fleet
              .start(
                  IntStream.range(0, nodes)
                      .mapToObj(
                          node -> new LocalFleet.Member("node-" + node, "slots: " + SLOTS / nodes))
                      .toList())
              .get(0);
      try (Submitter submitter = new Submitter(home, fleet.token())) {
        submitter.warmUp();
        long start = System.nanoTime();
        List<Job> ended =
            submitter.awaitAll(
                submitter.submitInOrder(
                    sizes.stream().map(work -> WaitingCommand.job(work).build())));
        double seconds = Product.secondsSince(start);
        System.out.printf(
            Locale.ROOT,
            "%s, seed %d, %d x %d slots: %.2f s with %d pauses; xargs %.2f s; ratio %.3f%n",
            Product.policy(home),
            seed,
            nodes,
            SLOTS / nodes,
            seconds,
            ended.stream().mapToInt(Job::preemptions).sum(),
            xargs,
            seconds / xargs);
      }
    }
  }
}
