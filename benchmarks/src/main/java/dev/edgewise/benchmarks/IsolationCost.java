package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** What each level of isolation adds to a job, and how a node fares among busy jobs. Needs root. */
public final class IsolationCost {
  private static final String NO_CGROUPS = "no cgroups";
  private static final String NOT_ROOT = "sandbox, not root";
  private static final List<String> LEVELS =
      List.of(NO_CGROUPS, "basic", "limits", "sandbox", NOT_ROOT);
  private static final List<String> TRUE = List.of("/bin/true");
  private static final int WARM_UP_JOBS = 2_000;
  private static final int JOBS_A_ROUND = 160;
  private static final int LONE_JOBS_A_ROUND = 20;
  private static final long LONE_PAUSE_NANOS = 50_000_000;
  private static final int IN_FLIGHT = 8;
  private static final int JOBS_TO_A_CORE = 4;
  private static final int SUBMISSIONS = 400;
  private static final long PAUSE_NANOS = 5_000_000;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** The sandbox's namespaces and mounts, and nothing else. */
  private static final List<String> BARE_BUBBLEWRAP =
      List.of(
          ("bwrap --unshare-all --unshare-user --disable-userns --die-with-parent --share-net"
                  + " --proc /proc --dev /dev --tmpfs /tmp --tmpfs /dev/shm --ro-bind /usr /usr --ro-bind /etc /etc"
                  + " --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64"
                  + " --ro-bind-try /opt /opt --ro-bind /sys/devices/system /sys/devices/system"
                  + " --bind /var/tmp /work --remount-ro /dev --remount-ro / /bin/true")
              .split(" ", -1));

  private final Vertx vertx = Vertx.vertx();
  private final Launchers launchers;
  private final int rounds;

  private IsolationCost(Launchers launchers, int rounds) {
    this.launchers = launchers;
    this.rounds = rounds;
  }

  public static void main(String[] words) throws IOException, InterruptedException {
    int rounds = new Arguments("IsolationCost [ROUNDS]", List.of(words)).count(0, 7);
    try (Launchers launchers = new Launchers()) {
      IsolationCost benchmark = new IsolationCost(launchers, rounds);
      try {
        benchmark.shortJobs();
        benchmark.amongBusyJobs("basic");
        benchmark.amongBusyJobs(NO_CGROUPS);
      } finally {
        benchmark.vertx.close().await();
      }
    }
  }

  private LocalFleet fleet(String level) throws IOException {
    return new LocalFleet(
        switch (level) {
          case NO_CGROUPS -> launchers.withoutCgroups();
          case NOT_ROOT -> launchers.asNobody();
          default -> Product.LAUNCHER;
        },
        "-Xmx256m");
  }

  private void shortJobs() throws IOException, InterruptedException {
    List<LocalFleet> fleets = new ArrayList<>();
    Map<String, Supplier<Future<?>>> contenders = new LinkedHashMap<>();
    try {
      for (String level : LEVELS) {
        LocalFleet fleet = fleet(level);
        fleets.add(fleet);
        String settings =
            "isolation: " + (level.equals(NO_CGROUPS) ? "basic" : level.split(",", -1)[0]);
        NodeProcess node = fleet.start(List.of(new LocalFleet.Member("alone", settings))).get(0);
        EdgewiseClient client = EdgewiseClient.connect(vertx, node.url(), fleet.token()).await();
        Supplier<Future<?>> job =
            () ->
                client
                    .run(JobSpec.command(TRUE).build())
                    .expecting(ended -> ended.state() == JobState.SUCCEEDED);
        millisEach(job, WARM_UP_JOBS, IN_FLIGHT);
        contenders.put(level, job);
      }
      contenders.put("bare", () -> bare(TRUE));
      contenders.put("bare bubblewrap", () -> bare(BARE_BUBBLEWRAP));
      compare("after 50 ms of quiet", contenders, IsolationCost::millisAlone);
      compare("one after another", contenders, job -> millisEach(job, JOBS_A_ROUND, 1));
      compare("eight at a time", contenders, job -> millisEach(job, JOBS_A_ROUND, IN_FLIGHT));
    } finally {
      fleets.forEach(LocalFleet::close);
    }
  }

  private Future<?> bare(List<String> command) {
    return vertx
        .executeBlocking(() -> new ProcessBuilder(command).start().waitFor(), false)
        .expecting(code -> code == 0);
  }

  private void compare(
      String how,
      Map<String, Supplier<Future<?>>> contenders,
      ToDoubleFunction<Supplier<Future<?>>> timing) {
    Map<String, DescriptiveStatistics> figures = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      Map<String, Double> millis = new LinkedHashMap<>();
      contenders.forEach((name, job) -> millis.put(name + ", ms", timing.applyAsDouble(job)));
      ToDoubleFunction<String> of = name -> requireNonNull(millis.get(name + ", ms"));
      millis.put("basic over no cgroups", of.applyAsDouble("basic") / of.applyAsDouble(NO_CGROUPS));
      for (String level : List.of("sandbox", NOT_ROOT)) {
        millis.put(
            level + ": what it adds, over what bubblewrap does",
            (of.applyAsDouble(level) - of.applyAsDouble("basic"))
                / (of.applyAsDouble("bare bubblewrap") - of.applyAsDouble("bare")));
      }
      millis.forEach(
          (name, value) ->
              figures.computeIfAbsent(name, unused -> new DescriptiveStatistics()).addValue(value));
    }
    System.out.printf("/bin/true %s; median (least, most) of %d rounds%n", how, rounds);
    figures.forEach(IsolationCost::print);
  }

  private static double millisEach(Supplier<Future<?>> job, int jobs, int inFlight) {
    long start = System.nanoTime();
    Future.all(Stream.generate(() -> inTurn(job, jobs / inFlight)).limit(inFlight).toList())
        .await();
    return 1_000 * Product.secondsSince(start) / jobs;
  }

  private static double millisAlone(Supplier<Future<?>> job) {
    DescriptiveStatistics millis = new DescriptiveStatistics();
    for (int done = 0; done < LONE_JOBS_A_ROUND; done++) {
      LockSupport.parkNanos(LONE_PAUSE_NANOS);
      millis.addValue(millisEach(job, 1, 1));
    }
    return millis.getPercentile(50);
  }

  private static Future<?> inTurn(Supplier<Future<?>> job, int jobs) {
    return jobs == 1 ? job.get() : job.get().compose(done -> inTurn(job, jobs - 1));
  }

  private void amongBusyJobs(String level) throws IOException, InterruptedException {
    int busy = JOBS_TO_A_CORE * CORES;
    try (LocalFleet fleet = fleet(level)) {
      List<NodeProcess> nodes =
          fleet.start(
              List.of(
                  new LocalFleet.Member("busy", "slots: " + (busy + 1)),
                  new LocalFleet.Member("witness", "slots: 0")));
      EdgewiseClient client =
          EdgewiseClient.connect(vertx, nodes.get(0).url(), fleet.token()).await();
      JobSpec echo = JobSpec.handler("edgewise.echo").build();
      millisEach(() -> client.run(echo), 10 * WARM_UP_JOBS, 100);
      DescriptiveStatistics medians = new DescriptiveStatistics();
      DescriptiveStatistics tails = new DescriptiveStatistics();
      DescriptiveStatistics idleMillis = new DescriptiveStatistics();
      AtomicInteger seenDown = new AtomicInteger();
      for (int round = 0; round < Math.min(rounds, 3); round++) {
        DescriptiveStatistics idle = submissions(client, echo, nodes, seenDown);
        List<String> spinning =
            Stream.generate(
                    () ->
                        client
                            .submit(
                                JobSpec.command("sh", "-c", "while :; do :; done")
                                    .timeout(Duration.ofMinutes(2))
                                    .build())
                            .await()
                            .id())
                .limit(busy)
                .toList();
        nodes
            .get(0)
            .await(
                "start its jobs",
                () -> nodes.get(0).api().nodes().items().get(0).running() >= busy);
        DescriptiveStatistics loaded = submissions(client, echo, nodes, seenDown);
        spinning.forEach(id -> client.cancel(id).await());
        idleMillis.addValue(idle.getPercentile(50));
        medians.addValue(loaded.getPercentile(50) / idle.getPercentile(50));
        tails.addValue(loaded.getPercentile(99) / idle.getPercentile(99));
      }
      System.out.printf(
          "Submission among %d busy jobs, %s; a node was seen down %d times%n",
          busy, level, seenDown.get());
      print("idle median, ms", idleMillis);
      print("median over idle", medians);
      print("99th percentile over idle", tails);
    }
  }

  private static DescriptiveStatistics submissions(
      EdgewiseClient client, JobSpec job, List<NodeProcess> nodes, AtomicInteger seenDown) {
    DescriptiveStatistics millis = new DescriptiveStatistics();
    for (int sent = 0; sent < SUBMISSIONS; sent++) {
      long start = System.nanoTime();
      client.submit(job).await();
      millis.addValue(1_000 * Product.secondsSince(start));
      if (sent % 20 == 0) {
        nodes.stream()
            .flatMap(node -> node.api().nodes().items().stream())
            .filter(seen -> seen.state() == NodeInfo.State.DOWN)
            .forEach(down -> seenDown.incrementAndGet());
      }
      // So that every thread on the path has gone to sleep, and must win a core again.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return millis;
  }

  private static void print(String name, DescriptiveStatistics values) {
    System.out.printf(
        Locale.ROOT,
        "  %-60s %6.2f (%.2f, %.2f)%n",
        name,
        values.getPercentile(50),
        values.getMin(),
        values.getMax());
  }
}
