package dev.edgewise.node.drivers;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A file, directory or socket in a command's directory, held open and named through {@code /proc}.
 * So the command cannot swap it for a link to another, and a socket's path may be of any length.
 */
final class PinnedFile implements AutoCloseable {
  // The numbers of x86, Arm, PowerPC, RISC-V and s390.
  private static final int PATH_ONLY = 0x200000;
  private static final int CLOSE_ON_EXEC = 0x80000;

  static {
    Native.register(PinnedFile.class, Platform.C_LIBRARY_NAME);
  }

  private final int descriptor;

  private PinnedFile(int descriptor) {
    this.descriptor = descriptor;
  }

  /** Blocks. It is empty if there is nothing at that real path, or a link. */
  static Optional<PinnedFile> at(Path file) throws IOException {
    int descriptor = open(file.toString(), PATH_ONLY | CLOSE_ON_EXEC);
    if (descriptor < 0) {
      return Optional.empty();
    }
    PinnedFile pinned = new PinnedFile(descriptor);
    if (Files.readSymbolicLink(pinned.path()).equals(file)) {
      return Optional.of(pinned);
    }
    pinned.close();
    return Optional.empty();
  }

  Path path() {
    return Path.of("/proc/self/fd/" + descriptor);
  }

  @Override
  public void close() {
    close(descriptor);
  }

  private static native int open(String path, int flags);

  private static native int close(int descriptor);
}
