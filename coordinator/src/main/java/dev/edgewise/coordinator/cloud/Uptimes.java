package dev.edgewise.coordinator.cloud;

import dev.edgewise.node.core.cloud.Uptime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Reads the machine's {@link Uptime}. It blocks. */
public final class Uptimes {
  private Uptimes() {}

  /** Where the kernel does not tell, each start of the process counts as a boot. */
  public static Uptime read() {
    try {
      String seconds = Files.readAllLines(Path.of("/proc/uptime")).get(0).split(" ", 2)[0];
      return new Uptime(
          Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).get(0),
          Math.round(Double.parseDouble(seconds) * 1_000));
    } catch (IOException | NumberFormatException e) {
      return new Uptime(UUID.randomUUID().toString(), 0);
    }
  }
}
