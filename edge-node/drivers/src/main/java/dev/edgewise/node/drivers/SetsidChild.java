package dev.edgewise.node.drivers;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;

/** A process that the JDK starts through {@code setsid}, which works with any C library. */
record SetsidChild(Process process) implements Child {
  private static final Optional<Path> SETSID = Programs.ofNode("setsid");

  static boolean isSupported() {
    return SETSID.isPresent() && Signals.AVAILABLE;
  }

  static Child start(Launch launch, ProcessBuilder.Redirect input) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(launch.wrappedIn(SETSID.orElseThrow().toString(), "--").line())
            .directory(launch.directory().toFile())
            .redirectInput(input)
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(launch.environment());
    return new SetsidChild(CleanStart.of(builder));
  }

  @Override
  public long pid() {
    return process.pid();
  }

  @Override
  public OutputStream input() {
    return process.getOutputStream();
  }

  @Override
  public InputStream output() {
    return process.getInputStream();
  }

  @Override
  public int awaitExit() {
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("nothing interrupts the thread of a command", e);
    }
  }

  @Override
  public boolean isAlive() {
    return process.isAlive();
  }
}
