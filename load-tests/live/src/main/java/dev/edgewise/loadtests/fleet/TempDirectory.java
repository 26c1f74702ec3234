package dev.edgewise.loadtests.fleet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary directory that is removed even if this JVM is killed. A shell does the removing, once
 * its input closes and the processes named there have gone.
 */
public final class TempDirectory implements AutoCloseable {
  // The wait is limited, since kill -0 goes on succeeding for a zombie process.
  private static final String CLEAN_UP =
      """
      trap '' HUP INT TERM
      waited=0
      for pid in $(cat); do
        while kill -0 "$pid" && [ $((waited += 1)) -le 30 ]; do sleep 1; done
      done
      for machine in "$1"/*/data/cloud/*; do
        EDGEWISE_CLOUD_DIR=${machine%/*} EDGEWISE_MACHINE=${machine##*/} "$2" down
      done
      rm -rf -- "$1"
      """;

  private final Path directory;
  private final Process cleaner;

  /** The provider releases any local cloud machines that a coordinator left here. */
  TempDirectory(Path provider) throws IOException {
    try {
      directory = Files.createTempDirectory("edgewise-fleet-").toAbsolutePath();
    } catch (IOException e) {
      throw new IOException("cannot make a temporary directory: " + e, e);
    }
    cleaner =
        new ProcessBuilder(
                "sh", "-c", CLEAN_UP, "edgewise-janitor", directory.toString(), provider.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
  }

  /** Returns one that will hold no cloud machines. */
  public static TempDirectory plain() throws IOException {
    return new TempDirectory(Path.of("true"));
  }

  public Path directory() {
    return directory;
  }

  /** Names a process that may write here until it ends. */
  void usedBy(long pid) throws IOException {
    cleaner.getOutputStream().write((pid + "\n").getBytes(US_ASCII));
    cleaner.getOutputStream().flush();
  }

  @Override
  public void close() {
    try {
      cleaner.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot remove " + directory, e);
    }
    cleaner.onExit().join();
  }
}
