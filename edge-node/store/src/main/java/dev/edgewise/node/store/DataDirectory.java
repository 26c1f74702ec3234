package dev.edgewise.node.store;

import dev.edgewise.node.support.LocalFiles;
import dev.edgewise.node.support.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A node's directory, which one process at a time may hold. */
public final class DataDirectory implements Closeable {
  // Closing any channel to a file drops this process's lock on it, so a second node in this JVM
  // must be turned away before it opens one. The class's lock makes that check and the opening one
  // step.
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private DataDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  public static synchronized DataDirectory lock(Path wanted) {
    try {
      Path path = LocalFiles.createPrivateDirectories(wanted).toRealPath();
      if (!HELD_HERE.contains(path)) {
        FileChannel channel =
            FileChannel.open(
                path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() != null) {
          HELD_HERE.add(path);
          return new DataDirectory(path, channel);
        }
        channel.close();
      }
      throw new StartupException(
          "another node is using " + path + "; give this one its own --name or --data-dir");
    } catch (IOException e) {
      throw new StartupException("cannot use " + wanted + " as the data directory: " + e, e);
    }
  }

  /** Returns whether a node holds the directory, and changes nothing. */
  public static synchronized boolean isInUse(Path directory) throws IOException {
    if (!Files.isReadable(directory.resolve("lock"))) {
      return false;
    }
    if (HELD_HERE.contains(directory.toRealPath())) {
      return true;
    }
    try (FileChannel channel = FileChannel.open(directory.resolve("lock"))) {
      return channel.tryLock(0, Long.MAX_VALUE, true) == null;
    }
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    lock.close();
    HELD_HERE.remove(path);
  }
}
