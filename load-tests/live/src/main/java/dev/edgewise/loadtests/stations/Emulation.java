package dev.edgewise.loadtests.stations;

import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Radio;
import dev.edgewise.learning.uplink.Tally;
import dev.edgewise.loadtests.uplink.UplinkResult;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * What emulated stations met under a live controller. A slot waits for its grants, so the emulation
 * slows down where a radio would miss the slot.
 *
 * @param mostJoint the most picos that used joint detection in one slot
 * @param unanswered the slots decoded locally for want of an answer
 * @param p50Micros from making a slot's reports to having all its grants, over the latest 100,000
 *     slots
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
    long p50Micros,
    long p99Micros) {
  private static final int TIMED_SLOTS = 100_000;

  /**
   * The picos are {@code NAME-0}, {@code NAME-1} and so on, and a slot lasts at least {@code slot}.
   */
  public record Settings(String name, Duration slot, long seed) {}

  /** Blocks until the last slot. It fails if the node does not answer at the start. */
  public static Emulation run(
      UplinkWorkload workload, Settings settings, ControllerLink link, Consumer<String> notes) {
    List<Pico> picos = workload.scenario().picos();
    Radio radio = new Radio(workload.scenario(), settings.seed());
    Tally tally = new Tally(workload.slots());
    long[] nanos = new long[Math.min(TIMED_SLOTS, workload.slots())];
    RemoteCell cell = new RemoteCell(picos, settings.name(), link, notes);
    cell.attach();
    notes.accept("emulating %d picos for %d slots".formatted(picos.size(), workload.slots()));
    for (int slot = 0; slot < workload.slots(); slot++) {
      long start = System.nanoTime();
      tally.add(radio.play(cell));
      nanos[slot % nanos.length] = System.nanoTime() - start;
      LockSupport.parkNanos(start + settings.slot().toNanos() - System.nanoTime());
    }
    Arrays.sort(nanos);
    return new Emulation(
        workload.slots(),
        picos.size(),
        UplinkResult.rounded(tally.meanCost()),
        UplinkResult.rounded(tally.delay()),
        UplinkResult.rounded(tally.power()),
        UplinkResult.rounded(tally.drops()),
        tally.mostJoint(),
        cell.unanswered(),
        nanos[nanos.length / 2] / 1_000,
        nanos[nanos.length * 99 / 100] / 1_000);
  }
}
