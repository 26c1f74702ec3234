package dev.edgewise.algorithms.spin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class GangSchedulerTest {
  private static final Topology TWO_NODES = nodesOfFour(2);

  @Property
  void aLoneGangStartsAtOnceBesideOneThatWasRunning(@ForAll GangPolicy policy) {
    GangScheduler scheduler = scheduler(GangSettings.of(policy));
    scheduler.adopt("old", DeviceSet.of(0), -50, 10_000);
    scheduler.arrive(gang("new", 4, 100), 0);

    assertThat(scheduler.decide(0).starts())
        .containsExactly(
            new Decision.Start("new", new Placement(DeviceSet.of(4, 5, 6, 7), 100, 0)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> scheduler.adopt("late", DeviceSet.of(4), 0, 1));
  }

  @Property
  void devicesStayTakenPastTheEstimateAndACancelledGangNeverStarts(@ForAll GangPolicy policy) {
    GangScheduler scheduler = scheduler(GangSettings.of(policy));
    scheduler.adopt("overrun", DeviceSet.of(0), 0, 10);
    scheduler.arrive(gang("cancelled", 8, 100), 0);
    scheduler.arrive(gang("wide", 8, 100), 0);

    Decision late = scheduler.decide(1_000);
    assertThat(late.starts()).isEmpty();
    assertThat(late.askAgainAt().orElseThrow()).isBetween(1_001L, 1_500L);
    assertThat(scheduler.whyWaiting("wide", 1_000))
        .contains(Wait.because(Wait.Reason.DEVICES_BUSY, "overrun"));

    scheduler.remove("cancelled");
    scheduler.remove("overrun");
    assertThat(started(scheduler.decide(1_001))).containsExactly("wide");
    assertThat(scheduler.whyWaiting("wide", 1_001)).isEmpty();
  }

  @Example
  void thePortfolioStopsWaitingForACompactPlacementWhoseGangsOverrun() {
    GangScheduler scheduler = scheduler(GangSettings.of(GangPolicy.SPIN_PORTFOLIO));
    scheduler.adopt("left", DeviceSet.of(0), 0, 10);
    scheduler.adopt("right", DeviceSet.of(4), 0, 10);
    scheduler.arrive(gang("four", 4, 100), 0);
    long now = 0;
    for (Decision decision = scheduler.decide(now);
        decision.starts().isEmpty() && now < 9_999;
        decision = scheduler.decide(now)) {
      assertThat(scheduler.whyWaiting("four", now))
          .contains(Wait.because(Wait.Reason.AWAITS_BETTER_PLACEMENT));
      now = decision.askAgainAt().orElseThrow();
    }

    assertThat(now).isBetween(100L, 500L);
  }

  @Example
  void plainSpinLetsABatchFillOnlyUntilItsTimeout() {
    GangScheduler scheduler =
        scheduler(new GangSettings(GangPolicy.SPIN, 10, 300, OptionalLong.empty()));
    scheduler.arrive(gang("first", 1, 100), 5);

    assertThat(scheduler.decide(5)).isEqualTo(new Decision(List.of(), OptionalLong.of(305)));
    assertThat(scheduler.whyWaiting("first", 5)).contains(Wait.because(Wait.Reason.AWAITS_BATCH));
    assertThat(started(scheduler.decide(305))).containsExactly("first");
  }

  @Example
  void backfillPassesTheHeadOnlyWithGangsThatEndInTime() {
    GangScheduler scheduler = scheduler(GangSettings.of(GangPolicy.BACKFILL));
    scheduler.adopt("running", DeviceSet.of(0), 0, 100);
    scheduler.arrive(gang("head", 8, 10), 0);
    scheduler.arrive(gang("long", 1, 101), 0);
    scheduler.arrive(gang("short", 1, 100), 0);

    assertThat(started(scheduler.decide(0))).containsExactly("short");
    assertThat(scheduler.whyWaiting("long", 0))
        .contains(Wait.because(Wait.Reason.BEHIND_ANOTHER, "head"));
  }

  @Property
  void aReservationEndsStarvationWithinOneNarrowRun(@ForAll GangPolicy policy) {
    assertThat(wideStart(GangSettings.of(policy).reservingAfter(50))).isLessThanOrEqualTo(50 + 6);
  }

  @Example
  void withoutOneANarrowStreamStarvesAWideGang() {
    assertThat(wideStart(GangSettings.of(GangPolicy.SPIN_PORTFOLIO))).isEqualTo(Long.MAX_VALUE);
  }

  @Example
  void aReservationComesDueOnTimeAndIsExplainedToBothSides() {
    GangScheduler scheduler =
        scheduler(GangSettings.of(GangPolicy.SPIN_PORTFOLIO).reservingAfter(50));
    scheduler.adopt("running", DeviceSet.of(0), 0, 1_000);
    scheduler.arrive(gang("wide", 8, 10), 0);
    assertThat(scheduler.decide(0).askAgainAt()).hasValue(50);

    scheduler.arrive(gang("narrow", 1, 1), 50);
    assertThat(scheduler.decide(50).starts()).isEmpty();
    assertThat(scheduler.whyWaiting("wide", 50))
        .contains(Wait.because(Wait.Reason.HOLDS_RESERVATION, "running"));
    assertThat(scheduler.whyWaiting("narrow", 50))
        .contains(Wait.because(Wait.Reason.RESERVED_FOR_ANOTHER, "wide"));

    scheduler.remove("wide");
    assertThat(started(scheduler.decide(51))).containsExactly("narrow");
  }

  @Example
  void aGangBehindTenThousandBlockedOnesStillTakesAnIdleDevice() {
    GangScheduler scheduler = scheduler(GangSettings.of(GangPolicy.SPIN_PORTFOLIO));
    scheduler.adopt("running", DeviceSet.of(0), 0, 1_000);
    IntStream.range(0, 10_000).forEach(number -> scheduler.arrive(gang("wide" + number, 8, 10), 0));
    scheduler.arrive(gang("narrow", 1, 10), 0);

    assertThat(started(scheduler.decide(0))).containsExactly("narrow");
  }

  /** Each tick brings a one-device gang that claims to take 1 and takes 6. */
  private static long wideStart(GangSettings settings) {
    GangScheduler scheduler = scheduler(settings);
    Map<Long, List<String>> ends = new HashMap<>(Map.of(6L, List.of("first")));
    scheduler.adopt("first", DeviceSet.of(0), 0, 1);
    scheduler.arrive(gang("wide", 8, 10), 0);
    for (long now = 0; now < 200; now++) {
      ends.getOrDefault(now, List.of()).forEach(scheduler::remove);
      scheduler.arrive(gang("narrow" + now, 1, 1), now);
      List<String> started = started(scheduler.decide(now));
      if (started.contains("wide")) {
        return now;
      }
      ends.merge(now + 6, started, (a, b) -> Stream.concat(a.stream(), b.stream()).toList());
    }
    return Long.MAX_VALUE;
  }

  private static List<String> started(Decision decision) {
    return decision.starts().stream().map(Decision.Start::id).toList();
  }

  private static GangScheduler scheduler(GangSettings settings) {
    return new GangScheduler(TWO_NODES.devices(), settings, new SplittableRandom(1));
  }

  private static Gang gang(String id, int workers, long estimate) {
    return TWO_NODES
        .gang(id, new Topology.Shape(workers, 1), new Slowdowns().estimates("any", estimate))
        .orElseThrow();
  }

  private static Topology nodesOfFour(int count) {
    return new Topology(
        IntStream.range(0, count)
            .mapToObj(node -> new Topology.Node("n" + node, "site", 4))
            .toList());
  }
}
