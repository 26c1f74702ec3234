package dev.edgewise.loadtests.stations;

import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Radio;
import dev.edgewise.learning.uplink.Tally;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.uplink.UplinkResult;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.node.uplink.UplinkMessages;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * What emulated stations met under live controllers.
 *
 * @param mostJoint the most picos that used joint detection in one slot
 * @param unanswered the slots in which some decoded locally because their controller was gone
 * @param late the share of slots in which some did so because a grant missed the deadline
 * @param p50Micros from sending a slot's reports to having their grants, late ones included
 */
public record Emulation(
    int slots,
    int picos,
    BigDecimal cost,
    BigDecimal delay,
    BigDecimal power,
    BigDecimal drops,
    int mostJoint,
    long unanswered,
    BigDecimal late,
    long p50Micros,
    long p99Micros) {
  /**
   * How the stations behave.
   *
   * @param name the picos are {@code NAME-0}, {@code NAME-1} and so on
   * @param slot the time from one slot's start to the next
   * @param deadline how long after its reports a grant is still of use
   */
  public record Settings(
      String name, UplinkPolicy policy, Duration slot, Duration deadline, long seed) {}

  /** Blocks until the last slot. It fails if a node does not answer at the start. */
  public static Emulation run(
      UplinkWorkload workload,
      Settings settings,
      List<? extends ControllerLink> links,
      Consumer<String> notes) {
    List<Pico> picos = workload.scenario().picos();
    Radio radio = new Radio(workload.scenario(), settings.seed());
    Tally tally = new Tally(workload.slots());
    RoundTrips roundTrips = new RoundTrips();
    RemoteCell cell = new RemoteCell(picos, settings, links, roundTrips, notes);
    cell.attach();
    notes.accept("emulating %d picos for %d slots".formatted(picos.size(), workload.slots()));
    SlotClock clock = new SlotClock(settings.slot());
    for (int slot = 0; slot < workload.slots(); slot++) {
      cell.redialIfDue();
      clock.awaitNext();
      tally.add(radio.play(cell));
    }
    return new Emulation(
        workload.slots(),
        picos.size(),
        UplinkResult.rounded(tally.meanCost()),
        UplinkResult.rounded(tally.delay()),
        UplinkResult.rounded(tally.power()),
        UplinkResult.rounded(tally.drops()),
        tally.mostJoint(),
        cell.unanswered(),
        UplinkResult.rounded((double) cell.late() / workload.slots()),
        roundTrips.micros(50),
        roundTrips.micros(99));
  }

  /** Throws an {@link IllegalArgumentException} for a name that a node would refuse. */
  public static UplinkPolicy policy(String label) {
    return UplinkMessages.policy(label);
  }
}
