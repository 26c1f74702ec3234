package dev.edgewise.node.server;

import dev.edgewise.node.support.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The folder of a data directory into which libraries unpack their files. They would otherwise use
 * the system's temporary directory, where each process that is killed leaves a copy for good.
 */
public final class UnpackDirectory {
  private static final String FOLDER = "unpacked";

  private UnpackDirectory() {}

  /** Holds for the whole process, so it is for one that runs a single node. A {@code -D} wins. */
  public static void useFor(Path dataDirectory) {
    Path folder = dataDirectory.toAbsolutePath().resolve(FOLDER);
    System.getProperties().putIfAbsent("org.sqlite.tmpdir", folder.toString());
    System.getProperties().putIfAbsent("vertx.cacheDirBase", folder.resolve("vertx").toString());
  }

  /** Call it only with the data directory locked. */
  static void clear(Path dataDirectory) throws IOException {
    LocalFiles.empty(Files.createDirectories(dataDirectory.resolve(FOLDER)));
  }
}
