package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(120)
class CleanStartTest {
  /** Signals 32 and 33, which glibc keeps for itself and ignores in all that it spawns. */
  private static final long RESERVED = 3L << 31;

  /** Signals itself, runs a job as the node's user and as another, and prints their signals. */
  static final class Node {
    private Node() {}

    public static void main(String[] arguments) {
      boolean root = System.getProperty("user.name").equals("root");
      for (String user : new String[] {null, root ? "nobody" : null}) {
        try (DriverRig rig =
            new DriverRig(Path.of(arguments[0]), new Handlers(List.of()), Duration.ZERO, user)) {
          rig.shell("kill -HUP $PPID; kill -INT $PPID; kill -USR1 $PPID").ending();
          DriverRig.Started job =
              rig.start(JobSpec.command("grep", "^Sig[BI]", "/proc/self/status"));
          job.ending();
          System.out.print(job.log());
        }
      }
    }
  }

  @Test
  void jobHasNoSignalBlockedOrIgnoredAndItsNodeStillIgnoresThem(@TempDir Path directory)
      throws IOException, InterruptedException {
    Process node =
        new ProcessBuilder(
                "sh",
                "-c",
                "trap '' HUP INT QUIT PIPE USR1 TSTP; exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName(),
                directory.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(node.getInputStream().readAllBytes(), UTF_8);

    assertThat(node.waitFor()).as(output).isZero();
    assertThat(output.lines().filter(line -> line.startsWith("Sig")))
        .map(line -> Long.parseUnsignedLong(line.substring("SigBlk:\t".length()), 16) & ~RESERVED)
        .containsExactly(0L, 0L, 0L, 0L);
  }
}
