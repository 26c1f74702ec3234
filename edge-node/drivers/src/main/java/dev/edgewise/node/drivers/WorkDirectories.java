package dev.edgewise.node.drivers;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what commands leave in their working directories. Links are never followed. */
final class WorkDirectories {
  private static final Logger LOG = LoggerFactory.getLogger(WorkDirectories.class);

  private WorkDirectories() {}

  static void remove(Path directory) {
    try {
      delete(directory);
    } catch (IOException | DirectoryIteratorException e) {
      // Java cannot delete a file whose path is longer than PATH_MAX, and find can.
      empty(directory, List.of());
      if (!directory.toFile().delete()) {
        LOG.warn("Could not remove {}: {}", directory, e.toString());
      }
    }
  }

  /**
   * Empties a directory with the system's tools. {@code asUser} is a wrapper that changes their
   * user, or empty.
   */
  static void empty(Path directory, List<String> asUser) {
    // Tools such as Go's leave directories read-only.
    String script =
        "test ! -h \"$1\" && chmod -R u+rwX -- \"$1\"; exec find \"$1\" -mindepth 1 -delete";
    List<String> line = new ArrayList<>(asUser);
    line.addAll(List.of("sh", "-c", script, "edgewise", directory.toAbsolutePath().toString()));
    try {
      var unused = Programs.helper(line).start().onExit().join();
    } catch (IOException e) {
      LOG.warn("Could not empty {}: {}", directory, e.toString());
    }
  }

  /** Makes or empties the directory that holds them all, which may be a link or a mount point. */
  static void reset(Path parent) {
    try (DirectoryStream<Path> directories =
        Files.newDirectoryStream(
            Files.isDirectory(parent) ? parent : Files.createDirectories(parent))) {
      directories.forEach(WorkDirectories::remove);
    } catch (IOException | DirectoryIteratorException e) {
      LOG.warn("Could not clear {}: {}", parent, e.toString());
    }
  }

  private static void delete(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
    } catch (DirectoryNotEmptyException e) {
      // Tools such as Go's leave directories read-only.
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
        for (Path child : children) {
          delete(child);
        }
      }
      Files.delete(path);
    }
  }
}
