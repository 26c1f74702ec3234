package dev.edgewise.benchmarks.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The machine's processor time so far, and how much of it a hypervisor gave to other guests. */
record CpuTime(long ticks, long stolenTicks) {
  /** Its place in a line of /proc/stat. The columns after it repeat earlier ones. */
  private static final int STEAL = 8;

  static CpuTime now() throws IOException {
    String[] columns = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1);
    return new CpuTime(
        Arrays.stream(columns, 1, STEAL + 1).mapToLong(Long::parseLong).sum(),
        Long.parseLong(columns[STEAL]));
  }

  double shareStolenSince(CpuTime before) {
    return (double) (stolenTicks - before.stolenTicks) / (ticks - before.ticks);
  }
}
