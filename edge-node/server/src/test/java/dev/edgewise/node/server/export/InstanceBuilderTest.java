package dev.edgewise.node.server.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InstanceBuilderTest {
  private final InstanceBuilder builder = new InstanceBuilder(List.of(), "ondisc-plus", 0.05);

  @Test
  void aNodeThatHasLeftGetsTheSlotsThatItsJobsHeldAtOnce() {
    builder.offer(ran(JobSpec.command("a").id("wide").cpus(2), "shop", 0, 100));
    builder.offer(ran(JobSpec.command("a").id("beside").weight(3), "lab", 50, 120));
    builder.offer(ran(JobSpec.command("a").id("after"), "shop", 100, 110));

    ExportedInstance instance = builder.build(Map.of(), List.of());

    assertThat(instance.servers()).containsExactly(new ExportedInstance.Server("gone", 3, 1));
    assertThat(instance.live())
        .isEqualTo(
            new ExportedInstance.Live("ondisc-plus", 0.05, Map.of("shop", 110L, "lab", 210L)));
    assertThat(instance.observedCost()).isEqualTo(320);
    assertThat(Ratio.of(instance).ratio()).isEqualTo(1);
  }

  @Test
  void aJobKeepsWhatItsOwnerSaidButNotItsCommand() {
    JobSpec.Builder said = JobSpec.command("a").kind("resize").estimate(Duration.ofSeconds(2));
    builder.offer(ran(said.id("said").cpus(2), "shop", 0, 100));
    builder.offer(ran(JobSpec.command("login", "hunter2").id("plain"), "shop", 1, 100));

    List<ExportedInstance.Task> jobs = builder.build(Map.of(), List.of()).jobs();

    assertThat(jobs.get(0))
        .isEqualTo(
            new ExportedInstance.Task(
                "home/shop/said",
                0,
                1,
                "shop",
                "resize",
                2,
                2000,
                Map.of("gone", 100L),
                Map.of(),
                Map.of()));
    assertThat(jobs.get(1).kind()).matches("[0-9a-f]+/[0-9a-f]+");
    assertThat(jobs.get(1).requested()).isZero();
  }

  private static Job ran(JobSpec.Builder spec, String tenant, long fromMs, long toMs) {
    Instant start = Instant.ofEpochMilli(fromMs);
    Instant end = Instant.ofEpochMilli(toMs);
    return new Job(
        spec.build(),
        tenant,
        "home",
        JobState.SUCCEEDED,
        "gone",
        0,
        1,
        0,
        null,
        null,
        start,
        start,
        end,
        Duration.between(start, end),
        0,
        List.of(),
        List.of(),
        null);
  }
}
