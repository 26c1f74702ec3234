package dev.edgewise.algorithms.ondisc.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Quote;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeSummaryTest {
  private static final NodeSummary IDLE = new NodeSummary(2, List.of(), GpuQueue.NONE, List.of());

  private static JobLoad job(String tenant, long weight, long work, int cpus) {
    return new JobLoad(
        tenant, 1, cpus, 0, weight, work, Bucket.rankOf((double) work * cpus / weight));
  }

  private static List<Long> waitAndDelay(NodeSummary node, JobLoad job) {
    Quote quote = node.quote(job, 0, 0);
    return List.of(quote.waiting(), quote.delayToOthers());
  }

  @Test
  void quotesFollowTheScheduleOnAllCores() {
    NodeSummary busy = IDLE.plus(job("t", 1, 10, 1)).plus(job("t", 1, 100, 1));

    assertThat(waitAndDelay(IDLE.plus(job("t", 1, 100, 1)), job("t", 1, 500, 1)))
        .containsExactly(0L, 0L);
    assertThat(waitAndDelay(busy, job("t", 1, 500, 1))).containsExactly(10L, 0L);
    assertThat(waitAndDelay(busy, job("t", 1, 500, 2))).containsExactly(100L, 0L);
    // It takes the long job's core, which goes on when the short one has ended.
    assertThat(waitAndDelay(busy, job("t", 1, 40, 1))).containsExactly(0L, 10L);
    assertThat(waitAndDelay(busy.after(10), job("t", 1, 500, 1))).containsExactly(0L, 0L);
  }

  @Test
  void anotherTenantsWeightsDoNotCount() {
    NodeSummary flooded = IDLE;
    for (int job = 0; job < 100; job++) {
      flooded = flooded.plus(job("flood", 10_000, 1_000, 1));
    }

    assertThat(waitAndDelay(flooded, job("quiet", 1, 50, 1))).containsExactly(0L, 50L);
    assertThat(waitAndDelay(flooded, job("flood", 1, 50, 1))).containsExactly(50_000L, 0L);
  }

  @Test
  void heldCoresAndGpusAreWaitedFor() {
    NodeSummary held = IDLE.beside(List.of(70L, 30L), new GpuQueue(List.of(500L, 0L)));

    assertThat(waitAndDelay(held, job("t", 1_000, 5, 1))).containsExactly(30L, 0L);
    assertThat(held.quote(new JobLoad("t", 1, 1, 2, 1, 5, 0), 0, 0).waiting()).isEqualTo(500);
  }
}
