package dev.edgewise.loadtests.vms;

import dev.edgewise.learning.consolidation.DailyCycle;
import dev.edgewise.learning.consolidation.Simulation;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The utilisation of some VMs on a common grid of five-minute slots.
 *
 * @param slots by slot and VM
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record VmTrace(List<String> names, double[][] slots, int records, long skipped) {
  public static final int MAX_VMS = 5_000;

  /** VMs times slots. */
  public static final int MAX_CELLS = 12_000_000;

  static final int SLOT_SECONDS = 300;

  public VmTrace {
    if (slots.length <= Simulation.WARM_UP) {
      throw new BadInputException(
          "the %d samples used span %d slots, and the warm-up takes %d; use more samples or fewer VMs"
              .formatted(records, slots.length, Simulation.WARM_UP));
    }
  }

  /** Generates demand with a daily cycle. The noise is a deviation, as a share of a full VM. */
  public static VmTrace daily(int vms, int days, double noise, long seed) {
    checkSize(vms, (long) days * DailyCycle.SLOTS_PER_DAY);
    int slots = days * DailyCycle.SLOTS_PER_DAY;
    return new VmTrace(
        IntStream.range(0, vms).mapToObj(vm -> "vm-" + vm).toList(),
        DailyCycle.generate(vms, slots, noise, seed),
        vms * slots,
        0);
  }

  /**
   * Reads the {@code limit} earliest samples. Each counts for the nearest slot, and slots that none
   * counts for are left out. A VM keeps its reading through a gap, and is idle before its first
   * sample and after its last.
   */
  public static VmTrace read(List<Path> files, VmFormat format, int limit, Progress progress) {
    checkSize(files.size(), 1);
    List<Readings> vms = new ArrayList<>();
    long samples = 0;
    for (Path file : files) {
      Readings readings = format.read(file);
      samples += readings.seconds.length;
      checkSize(1, samples);
      vms.add(readings);
      progress.report("reading", vms.size(), files.size());
    }
    long origin = vms.stream().mapToLong(readings -> readings.seconds[0]).min().orElseThrow();
    List<double[]> slots = new ArrayList<>();
    int used = 0;
    while (used < Math.min(limit, samples)) {
      long earliest = vms.stream().mapToLong(Readings::nextSecond).min().orElseThrow();
      long slot = (earliest - origin + SLOT_SECONDS / 2) / SLOT_SECONDS;
      long end = origin + slot * SLOT_SECONDS + SLOT_SECONDS / 2;
      checkSize(vms.size(), slots.size() + 1L);
      double[] utilisation = new double[vms.size()];
      for (int vm = 0; vm < utilisation.length; vm++) {
        Readings readings = vms.get(vm);
        boolean ended = readings.next == readings.seconds.length;
        for (; used < limit && readings.nextSecond() < end; used++) {
          readings.next++;
        }
        utilisation[vm] = ended || readings.next == 0 ? 0 : readings.utilisation[readings.next - 1];
      }
      slots.add(utilisation);
    }
    int[] seen = IntStream.range(0, vms.size()).filter(vm -> vms.get(vm).next > 0).toArray();
    slots.replaceAll(all -> IntStream.of(seen).mapToDouble(vm -> all[vm]).toArray());
    return new VmTrace(
        IntStream.of(seen).mapToObj(vm -> vms.get(vm).name).toList(),
        slots.toArray(double[][]::new),
        used,
        vms.stream().mapToLong(readings -> readings.skipped).sum());
  }

  private static void checkSize(int vms, long slots) {
    if (vms > MAX_VMS || vms * slots > MAX_CELLS) {
      throw new BadInputException(
          String.format(
              Locale.ROOT,
              "a replay takes at most %,d VMs, and %,d samples or VMs times slots",
              MAX_VMS,
              MAX_CELLS));
    }
  }
}
