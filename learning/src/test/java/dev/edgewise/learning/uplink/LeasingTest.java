package dev.edgewise.learning.uplink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LeasingTest {
  private static final int TERM = 40;
  private static final Report ANY = new Report(List.of(), 0, 0);
  private static final Grant LOCAL = new Grant(Grant.Mode.LOCAL, 0, 1);
  private static final Grant JOINT = new Grant(Grant.Mode.JOINT, 0, 1);

  @Test
  void theCapHoldsThroughLossDelayRepeatsAndRestarts() {
    for (int seed = 0; seed < 20; seed++) {
      Storm storm = new Storm(new SplittableRandom(seed));
      IntSummaryStatistics joint = IntStream.range(0, 3_000).map(storm::slot).summaryStatistics();

      assertThat(joint.getMax()).as("seed %d", seed).isEqualTo(2);
      assertThat(joint.getAverage()).as("seed %d", seed).isGreaterThan(0.3);
    }
  }

  @Test
  void aPicoThatIsCutOffDecodesLocallyBeforeItsPermitMovesOn() {
    Lessor owner = new Lessor(1, TERM);
    Lessee cutOff = new Lessee("a", TERM);
    Lessee other = new Lessee("b", TERM);
    cutOff.decide("p", wanting(9), ANY, 0);
    owner.hear(cutOff.bid(0), 0);
    owner.allot(0).forEach(cutOff::take);

    for (int now = 1; now < 2 * TERM; now++) {
      assertThat(cutOff.decide("p", wanting(9), ANY, now)).isEqualTo(now < TERM ? JOINT : LOCAL);
      assertThat(other.decide("p", wanting(1), ANY, now))
          .isEqualTo(now > Lessor.lifetime(TERM) ? JOINT : LOCAL);
      owner.hear(other.bid(now), now);
      owner.allot(now).forEach(other::take);
    }
  }

  @Test
  void aPermitMovesToTheLargerAdvantageOnceItsLastJointSlotIsOver() {
    Lessor owner = new Lessor(1, TERM);
    Lessee node = new Lessee("a", TERM);
    Consumer<Bid> exchange =
        bid -> {
          owner.hear(bid, 0);
          owner.allot(0).forEach(node::take);
        };
    node.decide("p", wanting(1), ANY, 0);
    exchange.accept(node.bid(0));
    assertThat(node.decide("p", wanting(1), ANY, 0)).isEqualTo(JOINT);
    node.decide("q", wanting(5), ANY, 0);
    exchange.accept(node.bid(0));
    exchange.accept(node.restate(0));
    assertThat(node.canHandBack()).isFalse();
    assertThat(node.decide("q", wanting(5), ANY, 0)).isEqualTo(LOCAL);

    assertThat(node.decide("p", wanting(1), ANY, 0)).isEqualTo(LOCAL);
    assertThat(node.canHandBack()).isTrue();
    exchange.accept(node.restate(0));
    assertThat(node.decide("q", wanting(5), ANY, 0)).isEqualTo(JOINT);
  }

  private static Controller wanting(double advantage) {
    return report -> new Offer(LOCAL, JOINT, advantage);
  }

  /** Three nodes of two picos, each node with a clock of its own, and an owner of two permits. */
  private static final class Storm {
    private final SplittableRandom random;
    private final Lessee[] nodes = new Lessee[3];
    private final Map<Integer, List<Runnable>> due = new HashMap<>();
    private Lessor owner = new Lessor(2, TERM);
    private long silentUntil;
    private int now;

    Storm(SplittableRandom random) {
      this.random = random;
      Arrays.setAll(nodes, node -> new Lessee("first-" + node, TERM));
    }

    int slot(int slot) {
      now = slot;
      if (random.nextInt(500) == 0) {
        owner = new Lessor(2, TERM);
        silentUntil = now + Lessor.lifetime(TERM);
      }
      int joint = 0;
      for (int node = 0; node < nodes.length; node++) {
        if (random.nextInt(500) == 0) {
          nodes[node] = new Lessee(node + "-" + now, TERM);
        }
        long clock = now + 1_000L * (node - 1);
        for (String pico : List.of("p", "q")) {
          joint +=
              nodes[node].decide(pico, wanting(random.nextDouble()), ANY, clock).equals(JOINT)
                  ? 1
                  : 0;
          deliver();
        }
        if (random.nextLong(nodes[node].round()) == 0 || nodes[node].canHandBack()) {
          Bid bid = nodes[node].bid(clock);
          send(() -> answer(bid));
        }
      }
      deliver();
      return joint;
    }

    private void answer(Bid bid) {
      if (owner.hear(bid, now) && now >= silentUntil) {
        owner
            .allot(now)
            .forEach(lease -> send(() -> Stream.of(nodes).forEach(node -> node.take(lease))));
      }
    }

    private void send(Runnable arrival) {
      for (int copies = random.nextInt(3); copies > 0; copies--) {
        int delay = random.nextInt(random.nextInt(5) == 0 ? 3 * TERM : 3);
        due.computeIfAbsent(now + delay, slot -> new ArrayList<>()).add(arrival);
      }
    }

    private void deliver() {
      while (due.containsKey(now)) {
        due.remove(now).forEach(Runnable::run);
      }
    }
  }
}
