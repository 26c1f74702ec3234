package dev.edgewise.algorithms.ondisc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class QueueSummaryTest {
  private static final QueueSummary EMPTY = new QueueSummary(List.of());

  @Property(seed = "1")
  void quotesExactlyWhileJobsHaveBucketsOfTheirOwn(@ForAll long seed) {
    Random random = new Random(seed);
    ServerQueue<Integer> queue = Policy.ONDISC.newQueue(Fairness.NONE);
    QueueSummary built = EMPTY;
    for (int job = 0; job < 8; job++) {
      long weight = 1L + random.nextInt(9);
      queue.add(job, weight, weight << job);
      built = built.plus(weight, weight << job);
    }
    Demand demand =
        new Demand(1 + random.nextInt(9), 1 + random.nextInt(300), random.nextInt(900), 4);

    assertThat(queue.summary()).isEqualTo(built);
    assertThat(built.quote(demand)).isEqualTo(queue.quote(demand));
  }

  @Test
  void mergesSimilarJobsAndDrainsDensestFirst() {
    QueueSummary summary = EMPTY.plus(1, 100).plus(1, 110).plus(8, 8);

    assertThat(summary.buckets())
        .containsExactly(new QueueSummary.Bucket(0, 8, 8), new QueueSummary.Bucket(-14, 210, 2));
    assertThat(summary.after(8).buckets()).containsExactly(new QueueSummary.Bucket(-14, 210, 2));
    assertThat(summary.after(218)).isEqualTo(EMPTY);
  }
}
