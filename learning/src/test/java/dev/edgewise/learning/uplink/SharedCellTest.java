package dev.edgewise.learning.uplink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.edgewise.learning.uplink.internal.Allotment;
import dev.edgewise.learning.uplink.internal.Share;
import dev.edgewise.learning.uplink.internal.SharedCell;
import dev.edgewise.learning.uplink.internal.Slot;
import dev.edgewise.learning.uplink.internal.Stake;
import dev.edgewise.learning.uplink.internal.Station;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SharedCellTest {
  private static final Scenario EIGHT = Scenarios.picos(8, 0.7, 2);
  private static final int SLOTS = 10_000;

  @Test
  void picosThatReportTogetherGetTheGrantsOfSynchronousReplay() {
    SimulatedMacro live = SimulatedMacro.settled(EIGHT, UplinkPolicy.OLIUS, List.of(List.of(8)));
    Cell replay = synchronous(UplinkPolicy.OLIUS);
    Radio radio = new Radio(EIGHT, 1);

    for (int slot = 0; slot < 3_000; slot++) {
      radio.play(
          reports -> {
            List<Grant> grants = live.decide(reports);
            assertThat(grants).isEqualTo(replay.decide(reports));
            return grants;
          });
    }
  }

  @Test
  void groupsAtSeveralControllersCostWhatReplayDoesWhileTheOwnerAnswersInTime() {
    double replay = Scenarios.play(EIGHT, synchronous(UplinkPolicy.OLIUS), SLOTS).meanCost();

    for (List<List<Integer>> groups :
        List.of(
            List.of(List.of(4), List.of(4)),
            List.of(List.of(1, 1, 1), List.of(2), List.of(1, 2)))) {
      Tally live =
          Scenarios.play(EIGHT, SimulatedMacro.settled(EIGHT, UplinkPolicy.OLIUS, groups), SLOTS);
      assertThat(live.meanCost() / replay).as("%s", groups).isBetween(0.98, 1.03);
      assertThat(live.mostJoint()).isEqualTo(2);
    }
  }

  @Test
  void poolingBeginsThoughProbesAreAnsweredAfterTheNextSlotHasBegun() {
    List<Stake> stakes = new ArrayList<>();
    SharedCell cell =
        new SharedCell(new Lessee("node", 1_000_000), stakes::add, (delay, task) -> () -> {});
    Station station = new Station(1, report -> new Offer(Grant.IDLE, Grant.IDLE, 0), List.of());

    for (int slot = 0; slot < 200; slot++) {
      cell.decide(
          new Slot(slot, 100, List.of(station), List.of(new Report(List.of(), 0, 0)), grants -> {}),
          slot);
      if (slot % 2 == 1) {
        cell.take(new Share(1, slot / 2 + 1, new Allotment(0, 0, 0), true), slot);
      }
    }

    assertThat(stakes).anyMatch(stake -> !stake.advantages().isEmpty());
  }

  @Test
  void aPicoThatAttachesAnewGetsItsPermitBackInItsFirstSlot() {
    Grant joint = new Grant(Grant.Mode.JOINT, 0, 1);
    Lessee lessee = new Lessee("node", 1_000);
    lessee.take(new Lease("node", 1, 0, 1_000, List.of("0")));
    SharedCell cell = new SharedCell(lessee, stake -> {}, (delay, task) -> () -> {});
    Station before = new Station(1, report -> new Offer(Grant.IDLE, joint, 9), List.of());
    Station after = new Station(2, report -> new Offer(Grant.IDLE, joint, 1), List.of());
    List<Grant> grants = new ArrayList<>();
    List<Report> any = List.of(new Report(List.of(), 0, 0));

    cell.decide(new Slot(1, 0, List.of(before), any, grants::addAll), 1);
    cell.decide(new Slot(2, 0, List.of(before), any, grants::addAll), 2);
    after.replace(before);
    cell.decide(new Slot(3, 0, List.of(after), any, grants::addAll), 3);

    assertThat(grants).endsWith(joint, joint);
  }

  @Test
  void controllersKeepTheirLeasesWhileTheOwnerIsSlowAndPoolThemAgainAfter() {
    SimulatedMacro macro =
        SimulatedMacro.settled(EIGHT, UplinkPolicy.OLIUS, List.of(List.of(4), List.of(4)));
    double pooled = Scenarios.play(EIGHT, macro, SLOTS).meanCost();
    macro.delay = () -> SimulatedMacro.SLOT;
    double leased = Scenarios.play(EIGHT, macro, SLOTS).meanCost();
    macro.delay = () -> 1;

    assertThat(leased / pooled).isBetween(1.03, 1.1);
    assertThat(Scenarios.play(EIGHT, macro, SLOTS).meanCost() / pooled).isLessThan(1.015);
  }

  @Test
  void picosThatReportAloneAndCannotWaitStillCostFarLessThanWithLeasesOfTheirOwn() {
    SimulatedMacro alone =
        SimulatedMacro.settled(EIGHT, UplinkPolicy.OLIUS, List.of(Collections.nCopies(8, 1)));
    alone.within = () -> 0;
    Tally shared = Scenarios.play(EIGHT, alone, SLOTS);
    Tally leased =
        Scenarios.play(
            EIGHT,
            new LeasedCell(
                Scenarios.controllers(EIGHT, UplinkPolicy.OLIUS), 2, SimulatedMacro.TERM_SLOTS),
            SLOTS);

    assertThat(shared.mostJoint()).isEqualTo(2);
    assertThat(shared.meanCost()).isLessThan(0.85 * leased.meanCost());
  }

  @Test
  void theCapHoldsInEverySlotThroughLossDelayRepeatsAndRestarts() {
    // Saturated, so that every permit that can be had is used.
    Scenario busy = Scenarios.picos(8, 1.6, 2);
    for (int seed = 0; seed < Integer.getInteger("edgewise.seeds", 30); seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      SimulatedMacro macro =
          SimulatedMacro.settled(
              busy, UplinkPolicy.MAX_RATE, List.of(List.of(2, 1), List.of(3), List.of(1, 1)));
      int calm = 2 << random.nextInt(9);
      macro.delay =
          () ->
              random.nextLong(
                  random.nextInt(calm) > 0
                      ? SimulatedMacro.SLOT / 6
                      : random.nextBoolean() ? SimulatedMacro.SLOT : 3 * SimulatedMacro.TERM);
      macro.copies = () -> random.nextInt(calm) == 0 ? 0 : 1 + random.nextInt(2);
      macro.within = () -> random.nextInt(calm) == 0 ? 0 : SimulatedMacro.SLOT;

      Tally tally =
          Scenarios.play(
              busy,
              reports -> {
                if (random.nextInt(400) == 0) {
                  macro.restartOwner();
                } else if (random.nextInt(400) == 0) {
                  macro.restartController(random.nextInt(3));
                }
                return macro.decide(reports);
              },
              2_000);

      assertThat(tally.mostJoint()).as("seed %d", seed).isEqualTo(2);
    }
  }

  @Test
  void shadowQueuesCostWhatTheirControllerWouldHaveWhateverReallyDecided() {
    SimulatedMacro macro =
        SimulatedMacro.settled(EIGHT, UplinkPolicy.MAX_WEIGHT, List.of(List.of(8)));
    assertThat(macro.shadows.get(0).meanCost()).isEmpty();

    Scenarios.play(EIGHT, macro, 4 * SLOTS);

    assertThat(macro.shadows.stream().mapToDouble(shadow -> shadow.meanCost().orElseThrow()).sum())
        .isCloseTo(
            Scenarios.play(EIGHT, synchronous(UplinkPolicy.BACKPRESSURE), 4 * SLOTS).meanCost(),
            withinPercentage(3));
  }

  private static Cell synchronous(UplinkPolicy policy) {
    return new SynchronousCell(Scenarios.controllers(EIGHT, policy), 2);
  }
}
