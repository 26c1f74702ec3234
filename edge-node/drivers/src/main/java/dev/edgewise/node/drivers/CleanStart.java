package dev.edgewise.node.drivers;

import java.io.IOException;

/**
 * Starts programs with no signal blocked or ignored. They would otherwise inherit the JVM's blocked
 * SIGQUIT, and whatever {@code nohup} or a shell's {@code &} made this process ignore.
 */
public final class CleanStart {
  private CleanStart() {}

  /** Blocks. Where libc cannot be called, this is a plain start. */
  public static Process of(ProcessBuilder builder) throws IOException {
    if (!Signals.AVAILABLE) {
      return builder.start();
    }
    byte[] blocked = Signals.unblockAll();
    try {
      return builder.start();
    } finally {
      Signals.block(blocked);
    }
  }
}
