package dev.edgewise.loadtests.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SyntheticTopologyTest {
  private static final JobTrace TRACE =
      new JobTrace(
          IntStream.range(0, 3000)
              .mapToObj(job -> new TraceJob("j" + job, 1e6 + 7.0 * job, job % 2 == 0 ? 100 : 300))
              .toList(),
          Map.of());

  @Test
  void scalesSizesToTheTickAndArrivalsToTheLoad() {
    List<Job> jobs = new SyntheticTopology(8, 0.5, 1).place(TRACE).jobs();
    double capacity =
        IntStream.range(0, 8).mapToDouble(edge -> 45.0 / jobs.get(1).processing().on(edge)).sum();

    assertThat(jobs.get(0).processing().on(8)).isEqualTo(15);
    assertThat(jobs.get(1).processing().on(8)).isEqualTo(45);
    assertThat(jobs.get(0).release()).isZero();
    assertThat(3000 * 30 / (capacity * jobs.get(2999).release())).isCloseTo(0.5, within(0.01));
  }

  @Test
  void originsAreSkewedAndDelaysFollowTheRing() {
    List<Job> jobs = new SyntheticTopology(8, 0.8, 1).place(TRACE).jobs();
    List<Job> fromFirst = jobs.stream().filter(job -> job.upload().on(0) == 0).toList();

    assertThat(fromFirst.size() / 3000.0)
        .as("Zipf's first of eight")
        .isCloseTo(0.368, within(0.03));
    assertThat(fromFirst.get(0).upload()).isEqualTo(Ticks.of(0, 2, 3, 4, 5, 4, 3, 2, 30));
    assertThat(jobs.stream().map(Job::weight).distinct())
        .hasSize(10)
        .allMatch(weight -> weight <= 10);
  }

  @Test
  void slotsCompressArrivalsAndChangeNoDraw() {
    Instance one = new SyntheticTopology(3, 0.8, 1).place(TRACE);
    Instance four = new SyntheticTopology(3, 4, false, false, 0.8, 1).place(TRACE);

    assertThat(four.servers()).extracting(Server::slots).containsExactly(4, 4, 4);
    assertThat(four.servers().get(2).speed()).isEqualTo(one.servers().get(2).speed());
    assertThat(four.jobs().get(1).processing().on(2))
        .isEqualTo(Math.round(45 / four.servers().get(2).speed()));
    assertThat(four.jobs().stream().map(Job::weight).toList())
        .isEqualTo(one.jobs().stream().map(Job::weight).toList());
    assertThat(4 * four.jobs().get(2999).release())
        .isCloseTo(one.jobs().get(2999).release(), within(3L));
  }

  @Test
  void processorCountsShrinkToFitAServerAndCountAsLoad() {
    JobTrace trace =
        new JobTrace(
            List.of(
                new TraceJob("a", 0, 60, "u/x", 64, 120),
                new TraceJob("b", 1, 60, "u/y", 17, 0),
                new TraceJob("c", 2, 60, "", 0, 0)),
            Map.of());
    Instance narrow = new SyntheticTopology(1, 4, false, true, 0.01, 1).place(trace);
    Instance wide = new SyntheticTopology(1, 100, false, true, 0.01, 1).place(trace);

    assertThat(narrow.jobs())
        .extracting(Job::description)
        .containsExactly(
            new Job.Description("default", "u/x", 4, 60),
            new Job.Description("default", "u/y", 2, 0),
            Job.Description.NONE);
    assertThat(narrow.jobs().get(2).release())
        .isEqualTo(Math.round(7 * 30 / (0.01 * 4 * narrow.servers().get(0).speed())));
    assertThat(wide.jobs()).extracting(job -> job.description().cpus()).containsExactly(64, 17, 1);
  }

  @Test
  void oneJobOnOneServerIsAnInstance() {
    JobTrace single = new JobTrace(TRACE.jobs().subList(0, 1), Map.of());
    assertThat(new SyntheticTopology(1, 0.8, 1).place(single).jobs().get(0).upload())
        .isEqualTo(Ticks.of(0, 30));
  }
}
