package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.NodeLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What touches every job of a long queue is spread over many turns of the loop. */
class LongQueueTest {
  private static final int JOBS = 2_000;
  private static final int STEPS_PER_TURN = 50;

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode node = fleet.start("a", settings -> settings.stepsPerTurn = STEPS_PER_TURN);

  @Test
  void restartOffersItsJobsAgainAFewAtATime() {
    submitAll(Map.of());

    node.crash();
    node.start();

    assertAllArriveAFewAtATime(JOBS - 1);
  }

  @Test
  void nodeThatCanTakeTheWaitingJobsGetsThemAFewAtATime() {
    submitAll(Map.of("gpu", "yes"));

    node.crash();
    node.settings.labels = Map.of("gpu", "yes");
    node.start();

    assertAllArriveAFewAtATime(JOBS);
  }

  private void submitAll(Map<String, String> labels) {
    Duration work = Duration.ofHours(1);
    IntStream.range(0, JOBS)
        .forEach(i -> node.submit(SimDriver.job("j" + i, work, 0).estimate(work).requires(labels)));
    fleet.time.runFor(Duration.ofSeconds(1));
  }

  private void assertAllArriveAFewAtATime(int count) {
    List<Integer> heldAfterEachTurn = new ArrayList<>(List.of(0));
    BooleanSupplier allAreBack =
        () -> {
          NodeLoad load = node.core().report().load();
          heldAfterEachTurn.add(load.queued() + load.running() + load.paused());
          return heldAfterEachTurn.get(heldAfterEachTurn.size() - 1) == count;
        };

    assertThat(fleet.time.runUntil(allAreBack, Duration.ofSeconds(1))).isTrue();
    assertThat(
            IntStream.range(1, heldAfterEachTurn.size())
                .map(turn -> heldAfterEachTurn.get(turn) - heldAfterEachTurn.get(turn - 1)))
        .allMatch(arrived -> arrived <= 2 * STEPS_PER_TURN);
  }
}
