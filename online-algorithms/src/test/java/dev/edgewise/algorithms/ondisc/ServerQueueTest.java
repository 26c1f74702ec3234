package dev.edgewise.algorithms.ondisc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ServerQueueTest {
  private final ServerQueue<String> queue = Policy.ONDISC.newQueue(Fairness.NONE);

  @Test
  void denserArrivalPreemptsUnlessTheRunningJobIsNearlyDone() {
    queue.advanceTo(-500);
    queue.add("long", 1, 100);
    queue.advanceTo(-490);
    queue.add("short", 1, 10);
    assertThat(queue.current()).isEqualTo("short");
    assertThat(queue.standing("long")).isEqualTo(new Standing(1, 10));

    queue.advanceTo(queue.nextChangeAt());
    queue.remove("short");
    queue.advanceTo(-395);
    queue.add("another", 1, 10);
    assertThat(queue.current()).isEqualTo("long");
    assertThat(queue.remaining("long")).isEqualTo(5);
  }

  @Test
  void overrunningJobStaysUntilRevised() {
    queue.advanceTo(0);
    queue.add("liar", 1, 5);
    queue.add("honest", 1, 50);
    queue.advanceTo(1000);
    assertThat(queue.remaining("liar")).isEqualTo(1);
    assertThat(queue.remaining("honest")).isEqualTo(50);

    queue.revise("liar", 1000);
    assertThat(queue.current()).isEqualTo("honest");
  }

  @Test
  void quoteDrainsTheQueueDuringTheUpload() {
    queue.add("first", 4, 4);
    queue.add("second", 3, 6);
    queue.add("last", 2, 40);

    // On arrival "first" is done, "second" has 3 left and stays ahead, and "last" is pushed back.
    Quote quote = queue.quote(new Demand(3, 5, 7, 2));

    assertThat(quote).isEqualTo(new Quote(3, 7, 3, 5, 2, 10, 50));
    assertThat(quote.cost()).isEqualTo(3 * 17 + 10);
    assertThat(queue.remaining("first")).isEqualTo(4);
  }

  @Test
  void fullQueueOfMonthLongJobsSaturatesItsQuote() {
    long month = Duration.ofDays(30).toNanos() / 1000;
    for (int i = 0; i < 100_000; i++) {
      queue.add("job" + i, 10_000, month);
    }
    Quote quote = queue.quote(new Demand(10_000, month, 0, 0));

    assertThat(quote.waiting()).isEqualTo(100_000 * month);
    assertThat(quote.cost()).isEqualTo(Long.MAX_VALUE);
    assertThat(queue.summary().quote(new Demand(10_000, month, 0, 0))).isEqualTo(quote);
  }

  @Test
  void densitiesCompareExactlyBeyondSixtyFourBits() {
    queue.add("sparser", 10_000, (1L << 60) + 1);
    queue.add("denser", 10_000, 1L << 60);
    assertThat(queue.current()).isEqualTo("denser");
  }

  @Test
  void refusedCallsChangeNothing() {
    queue.advanceTo(5);
    queue.add("a", 1, Long.MAX_VALUE);

    assertThatThrownBy(() -> queue.add("b", 1, 1)).isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> queue.add("a", 1, 1)).hasMessage("job a is already queued");
    assertThatThrownBy(() -> queue.remove("b")).hasMessage("job b is not queued");
    assertThatThrownBy(() -> queue.advanceTo(4)).hasMessage("time went back from 5 to 4");
    assertThat(queue.size()).isEqualTo(1);
    assertThat(queue.summary().backlog()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void oldestJobEarnsItsShareInTurns() {
    ServerQueue<String> fair = Policy.ONDISC.newQueue(new Fairness(0.1, 10));
    fair.advanceTo(0);
    fair.add("old", 1, 1_000_000);
    assertThat(fair.nextChangeAt()).as("no turns while alone").isEqualTo(1_000_000);

    fair.add("dense", 100, 10_000);
    assertThat(fair.current()).isEqualTo("dense");
    assertThat(fair.nextChangeAt()).isEqualTo(90);
    fair.advanceTo(90);
    assertThat(fair.current()).isEqualTo("old");
    assertThat(fair.standing("dense")).isEqualTo(new Standing(1, 10));

    while (fair.nextChangeAt() <= 1000) {
      fair.advanceTo(fair.nextChangeAt());
    }
    assertThat(fair.remaining("old")).isEqualTo(1_000_000 - 100);
  }

  @Test
  void shortSpellsOfContentionDoNotAddUpToATurn() {
    ServerQueue<String> fair = Policy.ONDISC.newQueue(new Fairness(0.1, 10));
    fair.add("old", 1, 1_000_000);
    for (long start = 0; start < 1000; start += 100) {
      fair.advanceTo(start);
      fair.add("dense", 1, 60);
      assertThat(fair.current()).isEqualTo("dense");
      assertThat(fair.nextChangeAt()).isEqualTo(start + 60);
      fair.advanceTo(start + 60);
      fair.remove("dense");
    }
  }

  @Property(seed = "1")
  void agreesWithASortedListUnderRandomChanges(@ForAll long seed) {
    Random random = new Random(seed);
    ServerQueue<Long> tested = Policy.ONDISC.newQueue(Fairness.NONE);
    List<Entry> model = new ArrayList<>();
    long now = 0;
    tested.advanceTo(now);
    for (long step = 0; step < 100; step++) {
      int action = model.isEmpty() ? 0 : random.nextInt(5);
      if (action < 2) {
        Entry entry = new Entry(1 + random.nextInt(5), 1 + random.nextInt(20), step);
        tested.add(step, entry.weight(), entry.remaining());
        model.add(entry);
      } else if (action == 2) {
        tested.remove(model.remove(random.nextInt(model.size())).arrival());
      } else if (action == 3) {
        Entry entry =
            model.remove(random.nextInt(model.size())).withRemaining(1 + random.nextInt(20));
        tested.revise(entry.arrival(), entry.remaining());
        model.add(entry);
      } else {
        now += 3;
        tested.advanceTo(now);
        model.set(0, model.get(0).withRemaining(Math.max(1, model.get(0).remaining() - 3)));
      }
      model.sort(
          Comparator.comparingDouble((Entry entry) -> (double) entry.remaining() / entry.weight())
              .thenComparingLong(Entry::arrival));
      long work = 0;
      for (int place = 0; place < model.size(); place++) {
        assertThat(tested.standing(model.get(place).arrival()))
            .isEqualTo(new Standing(place, work));
        work += model.get(place).remaining();
      }
      assertThat(tested.summary().backlog()).isEqualTo(work);
    }
  }
}
