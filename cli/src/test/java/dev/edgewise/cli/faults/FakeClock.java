package dev.edgewise.cli.faults;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A wall clock that a test steps, for the processes that it starts under libfaketime. */
public final class FakeClock {
  private final Path file;
  private final Path library;

  /** Skips the test where the library is missing. */
  public FakeClock(Path file) throws IOException {
    this.file = file;
    try (Stream<Path> found =
        Files.find(Path.of("/usr/lib"), 3, (path, unused) -> path.endsWith("libfaketimeMT.so.1"))) {
      Optional<Path> first = found.findFirst();
      assumeTrue(first.isPresent(), "this needs faketime");
      library = first.get();
    }
    set("+0");
  }

  /** Returns the variables that put a process on this clock. Its monotonic clock stays real. */
  public Map<String, String> variables() {
    return Map.of(
        "LD_PRELOAD",
        library.toString(),
        "FAKETIME_TIMESTAMP_FILE",
        file.toString(),
        "FAKETIME_CACHE_DURATION",
        "1",
        "FAKETIME_DONT_FAKE_MONOTONIC",
        "1",
        "FAKETIME_FORCE_MONOTONIC_FIX",
        "0");
  }

  /** Sets it to an offset from the real time, such as {@code -1h}. That takes a second to show. */
  public void set(String offset) throws IOException {
    Files.move(
        Files.writeString(file.resolveSibling(file.getFileName() + ".next"), offset + "\n"),
        file,
        StandardCopyOption.ATOMIC_MOVE);
  }
}
