package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.support.LocalFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the log directory within its limits by deleting the oldest finished logs. It blocks. */
final class LogSpace {
  private static final Logger LOG = LoggerFactory.getLogger(LogSpace.class);
  private static final String SUFFIX = ".log";

  private final Path directory;
  private final long maxBytes;
  private final int maxFiles;

  /** The names of the finished logs again, for the loop, which must not wait for the monitor. */
  private final Set<String> finished = ConcurrentHashMap.newKeySet();

  // All guarded by this.
  private final Map<String, Long> finishedOldestFirst = new LinkedHashMap<>();
  private long bytesInUse;
  private long newestMs;
  private boolean troubleReported;

  private record Found(String name, long bytes, long modifiedMs) {}

  LogSpace(Path directory, long maxBytes, int maxFiles) {
    this.directory = directory;
    this.maxBytes = maxBytes;
    this.maxFiles = maxFiles;
    try (Stream<Path> files = Files.list(LocalFiles.createPrivateDirectories(directory))) {
      files
          .map(Path::toFile)
          .filter(file -> file.getName().endsWith(SUFFIX))
          .map(file -> new Found(logName(file), file.length(), file.lastModified()))
          .sorted(Comparator.comparingLong(Found::modifiedMs).thenComparing(Found::name))
          .forEachOrdered(found -> list(found));
    } catch (IOException e) {
      throw new UncheckedIOException("the log directory " + directory + " is unusable: " + e, e);
    }
  }

  Path file(String name) {
    return directory.resolve(name + SUFFIX);
  }

  /** Makes room, and returns false if logs still being written take all there is. */
  synchronized boolean reserve(long bytes) {
    makeRoom(bytes);
    if (bytesInUse + bytes > maxBytes) {
      return false;
    }
    bytesInUse += bytes;
    return true;
  }

  /** Settles what a log reserved against what it holds, and lets it be deleted from now on. */
  synchronized void finish(String name, long bytes, long reserved) {
    // The files' dates give their order after a restart, so they must rise even if the clock fell.
    File file = file(name).toFile();
    long modifiedMs = file.lastModified();
    if (modifiedMs < newestMs) {
      modifiedMs = newestMs + 1;
      var unused = file.setLastModified(modifiedMs);
    }
    bytesInUse -= reserved;
    list(new Found(name, bytes, modifiedMs));
  }

  private synchronized void list(Found log) {
    newestMs = Math.max(newestMs, log.modifiedMs());
    bytesInUse += log.bytes();
    makeRoom(0);
    finishedOldestFirst.put(log.name(), log.bytes());
    finished.add(log.name());
    if (finishedOldestFirst.size() > maxFiles) {
      deleteOldest();
    }
  }

  /**
   * Offers half of the space, or all that is free if that is more. So another node's logs cannot
   * push out all of this one's.
   */
  synchronized LogQueries.Room roomForOthers() {
    return new LogQueries.Room(
        Math.max(maxBytes / 2, maxBytes - bytesInUse),
        Math.max(maxFiles / 2, maxFiles - finishedOldestFirst.size()));
  }

  /** Names the newest finished logs that fit, oldest first. */
  synchronized List<String> newestWithin(LogQueries.Room room) {
    List<String> newestFirst = new ArrayList<>(finishedOldestFirst.keySet());
    Collections.reverse(newestFirst);
    Deque<String> chosen = new ArrayDeque<>();
    long bytesLeft = room.bytes();
    for (String name : newestFirst) {
      long bytes = requireNonNull(finishedOldestFirst.get(name));
      if (bytes <= bytesLeft && chosen.size() < room.files()) {
        bytesLeft -= bytes;
        chosen.addFirst(name);
      }
    }
    return List.copyOf(chosen);
  }

  boolean has(String name) {
    return finished.contains(name);
  }

  /** Adds to a finished log if it ends at the offset, so a piece that comes twice counts once. */
  synchronized void extend(String name, long offset, byte[] bytes) throws IOException {
    if (finishedOldestFirst.getOrDefault(name, 0L) != offset || !reserve(bytes.length)) {
      return;
    }
    if (offset > 0 && finishedOldestFirst.remove(name) == null) {
      bytesInUse -= bytes.length; // It has just been deleted to make room.
      return;
    }
    try (OutputStream file = new FileOutputStream(file(name).toFile(), offset > 0)) {
      file.write(bytes);
    } finally {
      finish(name, file(name).toFile().length(), offset + bytes.length);
    }
  }

  /** Deletes the finished log of that name, if there is one. */
  synchronized void delete(String name) {
    Long bytes = finishedOldestFirst.remove(name);
    if (bytes != null) {
      finished.remove(name);
      bytesInUse -= bytes;
      try {
        Files.deleteIfExists(file(name));
      } catch (IOException e) {
        report(e);
      }
    }
  }

  /** Warns once: on a full disk every job would add the same line. */
  synchronized void report(IOException trouble) {
    if (!troubleReported) {
      troubleReported = true;
      LOG.warn("Job logs in {} may be incomplete from now on: {}", directory, trouble.toString());
    }
  }

  private void makeRoom(long bytes) {
    while (bytesInUse + bytes > maxBytes && !finishedOldestFirst.isEmpty()) {
      deleteOldest();
    }
  }

  private void deleteOldest() {
    delete(finishedOldestFirst.keySet().iterator().next());
  }

  private static String logName(File file) {
    return file.getName().substring(0, file.getName().length() - SUFFIX.length());
  }
}
