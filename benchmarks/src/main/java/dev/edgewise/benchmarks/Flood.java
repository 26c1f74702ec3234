package dev.edgewise.benchmarks;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** What a tenant with jobs of weight 1 gets beside another's flood of the highest weight. */
public final class Flood {
  private static final int FLOOD_WEIGHT = 10_000;
  private static final int SLOTS = 2;
  private static final Duration WORK = Duration.ofSeconds(1);
  private static final int JOBS_AHEAD = 20;
  private static final Duration SHORT_WORK = Duration.ofMillis(500);

  /** The flood has the node to itself for this long, which ends in the middle of a job. */
  private static final Duration HEAD_START = Duration.ofMillis(1_500);

  private record Shares(int modest, int flooding) {
    double modestPart() {
      return (double) modest / (modest + flooding);
    }
  }

  private interface Trial {
    String run(Submitter modest, Submitter flooding) throws IOException, InterruptedException;
  }

  private Flood() {}

  public static void main(String[] words) throws IOException, InterruptedException {
    int seconds = new Arguments("Flood [SECONDS]", List.of(words)).count(0, 20);
    for (Shares shares : List.of(new Shares(1, 1), new Shares(3, 1), new Shares(1, 3))) {
      onNewNode(SLOTS, shares, (modest, flooding) -> slotTime(modest, flooding, shares, seconds));
    }
    onNewNode(1, new Shares(1, 1), Flood::responseTime);
  }

  private static void onNewNode(int slots, Shares shares, Trial trial)
      throws IOException, InterruptedException {
    String config =
        "{slots: %d, tenants: {modest: {share: %d}, flooding: {share: %d}}}"
            .formatted(slots, shares.modest(), shares.flooding());
    try (LocalFleet fleet = Product.fleet()) {
      NodeProcess node = fleet.start(List.of(new LocalFleet.Member("shared", config))).get(0);
      // As a third tenant, so that neither of the two starts with a debt.
      try (Submitter admin = new Submitter(node, fleet.token())) {
        admin.warmUp();
      }
      try (Submitter modest = tenant(node, "modest");
          Submitter flooding = tenant(node, "flooding")) {
        System.out.printf(
            "%s, slots %d, tenant's share to flood's %d:%d: %s%n",
            Product.policy(node),
            slots,
            shares.modest(),
            shares.flooding(),
            trial.run(modest, flooding));
      }
    }
  }

  private static Submitter tenant(NodeProcess node, String name) {
    Admin.TokenRequest wanted = new Admin.TokenRequest(Admin.Role.SUBMIT, name, null);
    return new Submitter(node, node.api().post("/v1/tokens", wanted, Admin.NewToken.class).token());
  }

  /** The commands count their own slot time, so that the node's accounts are not taken on trust. */
  private static String slotTime(Submitter modest, Submitter flooding, Shares shares, int seconds)
      throws IOException, InterruptedException {
    Path modestTally = Files.createTempFile("edgewise-tally", null);
    Path floodTally = Files.createTempFile("edgewise-tally", null);
    try {
      // Either tenant alone could fill the node to the end.
      int jobs = 2 * SLOTS * (int) HEAD_START.plusSeconds(seconds).dividedBy(WORK);
      List<Job> flood = flood(flooding, jobs, WaitingCommand.job(WORK, floodTally));
      long floodBefore = Files.size(floodTally);
      long start = System.nanoTime();
      List<Job> own = submit(modest, jobs, WaitingCommand.job(WORK, modestTally));
      Thread.sleep(seconds * 1_000L);
      double got = Product.seconds(WaitingCommand.TICK.multipliedBy(Files.size(modestTally)));
      double floodGot =
          Product.seconds(WaitingCommand.TICK.multipliedBy(Files.size(floodTally) - floodBefore));
      double capacity = SLOTS * Product.secondsSince(start);
      modest.cancelAll(own);
      flooding.cancelAll(flood);
      return String.format(
          Locale.ROOT,
          "of %.1f slot seconds it worked %.1f and the flood %.1f: %.3f of its share of the slots,"
              + " %.3f of its share of the work done",
          capacity,
          got,
          floodGot,
          got / capacity / shares.modestPart(),
          got / (got + floodGot) / shares.modestPart());
    } finally {
      Files.delete(modestTally);
      Files.delete(floodTally);
    }
  }

  private static String responseTime(Submitter modest, Submitter flooding)
      throws InterruptedException {
    List<Job> flood = flood(flooding, JOBS_AHEAD, WaitingCommand.job(WORK));
    long start = System.nanoTime();
    modest.run(WaitingCommand.job(SHORT_WORK).build()).join();
    double seconds = Product.secondsSince(start);
    flooding.cancelAll(flood);
    return String.format(
        Locale.ROOT,
        "a job of %.1f s behind %d of %.0f s took %.2f s: %.2f times its size",
        Product.seconds(SHORT_WORK),
        JOBS_AHEAD,
        Product.seconds(WORK),
        seconds,
        seconds / Product.seconds(SHORT_WORK));
  }

  private static List<Job> flood(Submitter flooding, int jobs, JobSpec.Builder job)
      throws InterruptedException {
    List<Job> accepted = submit(flooding, jobs, job.weight(FLOOD_WEIGHT));
    Thread.sleep(HEAD_START.toMillis());
    return accepted;
  }

  private static List<Job> submit(Submitter tenant, int jobs, JobSpec.Builder job) {
    return tenant.submitInOrder(Collections.nCopies(jobs, job.build()).stream());
  }
}
