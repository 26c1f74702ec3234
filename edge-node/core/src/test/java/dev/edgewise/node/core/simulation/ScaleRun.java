package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.model.codec.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Prints traffic and response time as a fleet grows tenfold. {@code benchmarks/scale} runs it. */
class ScaleRun {
  private static final int NODES_PER_SITE = 10;
  private static final double MEAN_WORK_MICROS = 2e6;
  private static final Duration MEETING = Duration.ofSeconds(12);
  private static final Duration LOADED = Duration.ofSeconds(60);
  private static final int DATAGRAMS_PER_SAMPLE = 101;

  @ParameterizedTest
  @CsvSource({"10, 4096", "10, 16", "100, 16"})
  void measure(int sites, int near) {
    SimFleet fleet = new SimFleet(1);
    fleet.checksPromises = false;
    Geography.populate(
        fleet,
        sites,
        NODES_PER_SITE,
        node -> node.settings.sampler = new PeerSampler.Size(near, 4));
    fleet.time.runFor(MEETING);
    long[] datagramsAndBytes = new long[2];
    fleet.network.tap =
        datagram -> {
          if (++datagramsAndBytes[0] % DATAGRAMS_PER_SAMPLE == 0) {
            datagramsAndBytes[1] += (long) DATAGRAMS_PER_SAMPLE * Codec.encode(datagram).length;
          }
        };
    List<Job> ended = new ArrayList<>();
    fleet.ended = ended::add;
    int submitted = fleet.nodes().stream().mapToInt(home -> load(fleet, home)).sum();
    fleet.time.runFor(LOADED);
    fleet.network.tap = datagram -> {};
    double nodeSeconds = (double) fleet.nodes().size() * LOADED.toSeconds();
    // Not SimFleet.settle, which would look at every node after each event.
    fleet.time.runUntil(() -> ended.size() >= submitted, Duration.ofMinutes(5));

    assertThat(ended).hasSize(submitted).allMatch(job -> job.state() == JobState.SUCCEEDED);
    System.out.printf(
        Locale.ROOT,
        "%,d nodes, %s peers: a node sends %.0f messages and %.0f kB a second; %,d jobs, cost %.3f times that of no waiting%n",
        fleet.nodes().size(),
        near < 4096 ? "near and sampled" : "all",
        datagramsAndBytes[0] / nodeSeconds,
        datagramsAndBytes[1] / nodeSeconds / 1e3,
        submitted,
        weighted(ended, job -> Duration.between(job.submittedAt(), job.finishedAt()))
            / weighted(ended, Job::runTime));
  }

  /** One site in five gets half as much again as it can do, and the fleet 70% of what it can. */
  private static int load(SimFleet fleet, SimNode home) {
    double load = Integer.parseInt(home.settings.site) % 5 == 0 ? 1.5 : 0.5;
    int jobs = 0;
    for (double at = fleet.random.nextExponential() * MEAN_WORK_MICROS / load;
        at < Durations.toMicros(LOADED);
        at += fleet.random.nextExponential() * MEAN_WORK_MICROS / load) {
      Duration work =
          Durations.ofMicros(1_000 + (long) (fleet.random.nextExponential() * MEAN_WORK_MICROS));
      JobSpec.Builder job =
          SimDriver.job(home.name + "." + jobs++, work, 0)
              .estimate(work)
              .weight(fleet.random.nextInt(1, 11));
      fleet.time.after((long) at, () -> home.submit(job));
    }
    return jobs;
  }

  private static double weighted(List<Job> jobs, Function<Job, Duration> time) {
    return jobs.stream()
        .mapToDouble(job -> (double) job.spec().weight() * time.apply(job).toNanos())
        .sum();
  }
}
