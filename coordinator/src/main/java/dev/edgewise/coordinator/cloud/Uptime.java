package dev.edgewise.coordinator.cloud;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** How long this machine has been up, and the id of that boot. */
record Uptime(String boot, long millis) {
  /** Where the kernel does not tell, each start of the process counts as a boot. */
  static Uptime read() {
    try {
      String seconds = Files.readAllLines(Path.of("/proc/uptime")).get(0).split(" ", 2)[0];
      return new Uptime(
          Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).get(0),
          Math.round(Double.parseDouble(seconds) * 1_000));
    } catch (IOException | NumberFormatException e) {
      return new Uptime(UUID.randomUUID().toString(), 0);
    }
  }

  /** Returns the time that has surely passed. It leaves out any that the machine was off. */
  long millisSince(Uptime earlier) {
    return boot.equals(earlier.boot) ? Math.max(0, millis - earlier.millis) : millis;
  }
}
