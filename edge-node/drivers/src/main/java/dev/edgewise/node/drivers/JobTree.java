package dev.edgewise.node.drivers;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.edgewise.api.internal.format.FileSearch;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An attempt's directory as the node reads it afterwards. A process that has escaped the attempt,
 * or another job of its account, may still be changing it. It blocks.
 *
 * @param moved whether the job saw the directory at {@link Sandbox#WORK}
 */
record JobTree(Path root, boolean moved) implements FileSearch.Tree {
  private static final int MAX_LINKS = 40;
  private static final boolean CAN_PIN = canPin();

  /** Does something with a file, through a path that no job can redirect. */
  interface Use<T> {
    T of(Path pinnedPath) throws IOException;
  }

  /** Follows a link as the job would. */
  @Override
  public Path follow(Path link) throws IOException {
    Path file = link;
    for (int links = 0; moved && links < MAX_LINKS && Files.isSymbolicLink(file); links++) {
      Path target = Files.readSymbolicLink(file);
      if (target.isAbsolute() && !target.startsWith(Sandbox.WORK)) {
        throw new IOException(FileSearch.LEADS_OUT);
      }
      file =
          target.isAbsolute()
              ? root.resolve(Path.of(Sandbox.WORK).relativize(target))
              : file.resolveSibling(target);
    }
    return file.toRealPath();
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // Its caller closes it.
  public DirectoryStream<Path> list(Path directory) throws IOException {
    // With "/." appended, opening fails at once if a named pipe has replaced the directory.
    return whilePinned(directory, pinnedPath -> Files.newDirectoryStream(pinnedPath.resolve(".")));
  }

  /** Uses the file at a real path, and fails if a link has replaced any part of that path. */
  <T> T whilePinned(Path file, Use<T> use) throws IOException {
    if (!CAN_PIN) {
      if (!file.toRealPath().equals(file.toRealPath(NOFOLLOW_LINKS))) {
        throw replaced();
      }
      return use.of(file);
    }
    try (PinnedFile pinned = PinnedFile.at(file).orElseThrow(JobTree::replaced)) {
      return use.of(pinned.path());
    }
  }

  private static IOException replaced() {
    return new IOException("it was moved or replaced while the outputs were read");
  }

  // Pinning needs /proc and native code, and a node that runs only handlers may have neither.
  private static boolean canPin() {
    try {
      var root = SetsidChild.isSupported() ? PinnedFile.at(Path.of("/")).orElse(null) : null;
      if (root != null) {
        root.close();
      }
      return root != null;
    } catch (IOException | LinkageError e) {
      return false;
    }
  }
}
