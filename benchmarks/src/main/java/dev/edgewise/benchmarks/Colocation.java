package dev.edgewise.benchmarks;

import dev.edgewise.api.JobSpec;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The makespan of real programs that compute or write, with co-location and without it. Bare
 * processes in the best fixed pairing show what this machine can gain.
 */
public final class Colocation {
  static final String WRITTEN_FILE = "data";

  private static final List<String> COMPUTE =
      List.of("sh", "-c", "head -c 100M /dev/zero | sha512sum");
  private static final List<String> WRITE =
      List.of("dd", "if=/dev/zero", "of=" + WRITTEN_FILE, "bs=4M", "count=100", "oflag=direct");

  private enum Order {
    RANDOM,
    COMPUTING_FIRST,
    WRITING_FIRST
  }

  private Colocation() {}

  public static void main(String[] words) throws IOException, InterruptedException {
    Arguments arguments = new Arguments("Colocation [ROUNDS [JOBS [SLOTS]]]", List.of(words));
    int rounds = arguments.count(0, 3);
    int jobs = arguments.count(1, 32);
    int slots = arguments.count(2, Runtime.getRuntime().availableProcessors());
    DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
    DoubleSummaryStatistics bareRatios = new DoubleSummaryStatistics();
    try (LocalFleet plain = new LocalFleet(Product.LAUNCHER);
        LocalFleet pairing = new LocalFleet(Product.LAUNCHER);
        Submitter without = start(plain, slots, false);
        Submitter with = start(pairing, slots, true)) {
      for (int round = 1; round <= rounds; round++) {
        for (Order order : Order.values()) {
          List<JobSpec> batch = batch(jobs, order, round);
          // They take turns at going first, in case the machine drifts.
          boolean withFirst = ratios.getCount() % 2 == 1;
          double first = seconds(withFirst ? with : without, batch);
          double second = seconds(withFirst ? without : with, batch);
          double paired = withFirst ? first : second;
          double unpaired = withFirst ? second : first;
          ratios.accept(paired / unpaired);
          double bare =
              BareBatch.pairedOverInOrder(
                  batch.stream().map(JobSpec::command).toList(), WRITE, slots, withFirst);
          bareRatios.accept(bare);
          System.out.printf(
              Locale.ROOT,
              "round %d, %s: %.2f s with, %.2f s without; ratio %.3f; bare %.3f%n",
              round,
              order,
              paired,
              unpaired,
              paired / unpaired,
              bare);
        }
      }
    }
    print("with over without", ratios);
    print("bare, paired over in order", bareRatios);
  }

  private static void print(String name, DoubleSummaryStatistics ratios) {
    System.out.printf(
        Locale.ROOT,
        "%s: mean %.3f, least %.3f, most %.3f%n",
        name,
        ratios.getAverage(),
        ratios.getMin(),
        ratios.getMax());
  }

  private static Submitter start(LocalFleet fleet, int slots, boolean enabled)
      throws IOException, InterruptedException {
    String settings = "{slots: %d, colocation: {enabled: %b}}".formatted(slots, enabled);
    NodeProcess node = fleet.start(List.of(new LocalFleet.Member("node", settings))).get(0);
    Submitter submitter = new Submitter(node, fleet.token());
    submitter.warmUp();
    return submitter;
  }

  /** Each order has kinds of its own, so its first round begins knowing nothing of them. */
  private static List<JobSpec> batch(int jobs, Order order, int round) {
    List<JobSpec> batch = new ArrayList<>();
    batch.addAll(
        Collections.nCopies(jobs / 2, JobSpec.command(COMPUTE).kind("compute-" + order).build()));
    batch.addAll(
        Collections.nCopies(jobs / 2, JobSpec.command(WRITE).kind("write-" + order).build()));
    if (order == Order.RANDOM) {
      Collections.shuffle(batch, new Random(round));
    } else if (order == Order.WRITING_FIRST) {
      Collections.reverse(batch);
    }
    return batch;
  }

  private static double seconds(Submitter submitter, List<JobSpec> batch) {
    long start = System.nanoTime();
    submitter.awaitAll(submitter.submitInOrder(batch.stream()));
    return Product.secondsSince(start);
  }
}
