package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Many jobs at once, in simulated time. */
class HomeSelectionsTest {
  private static final JobFilter RUN_7 =
      new JobFilter(
          "default",
          null,
          Long.MAX_VALUE,
          1,
          new JobFilter.Criteria(List.of(), Map.of("run", "7"), null));

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a", settings -> settings.slots = 2);
  private final SimNode b = fleet.start("b");

  private void submit(String id, Duration work, String run) {
    a.submit(SimDriver.job(id, work, 0).estimate(work).tag("run", run));
  }

  @Test
  void noJobStartsWhileThoseThatMatchAreCancelled() {
    fleet.checksPromises = false;
    List<String> ids = IntStream.range(0, 2_000).mapToObj(n -> "j" + n).toList();
    ids.forEach(id -> submit(id, Duration.ofHours(1), "7"));
    submit("other", Duration.ofHours(2), "8");
    fleet.time.runFor(Duration.ofSeconds(5));

    Queries.Counts cancelled = b.ask("a", new Queries.CancelJobs(RUN_7));
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(cancelled.byState()).isEqualTo(Map.of("cancelled", 2_000L));
    assertThat(ids).filteredOn(id -> !fleet.starts(id).isEmpty()).hasSize(3);
    assertThat(a.job("other").state()).isEqualTo(JobState.RUNNING);
  }

  @Test
  void countIsHeldUntilTheLastThatMatchesHasEnded() {
    submit("quick", Duration.ofSeconds(1), "7");
    submit("slow", Duration.ofSeconds(10), "7");
    submit("other", Duration.ofHours(1), "8");
    fleet.time.runFor(Duration.ofMillis(100));

    assertThat(b.ask("a", new Queries.CountJobs(RUN_7, Duration.ofSeconds(5))).byState())
        .isEqualTo(Map.of("running", 1L, "succeeded", 1L));
    long began = fleet.time.now();
    assertThat(b.ask("a", new Queries.CountJobs(RUN_7, Duration.ofSeconds(30))).byState())
        .isEqualTo(Map.of("succeeded", 2L));
    assertThat(fleet.time.now() - began).isBetween(4_000_000L, 6_000_000L);
  }
}
