package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Measures the room that an attempt takes on its disk. */
final class DirectoryUse {
  /** The least that a file or directory counts as, since a disk can run out of inodes too. */
  private static final long LEAST_BYTES = 4_096;

  private static final int MAX_DIGITS = 15;

  private DirectoryUse() {}

  /** Blocks. It includes the files that the processes have deleted but hold open. */
  static long bytesOf(Path directory, List<Long> processes) throws IOException {
    long deleted = processes.isEmpty() ? 0 : deletedButOpen(directory, processes);
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      if (!entries.iterator().hasNext()) {
        return deleted;
      }
    } catch (IOException goneOrClosed) {
      return deleted;
    }
    // Java gives only a file's length. A sparse file takes less than that, and a preallocated one
    // more.
    Process du = Programs.helper(List.of("du", "-akx", "--", directory.toString())).start();
    long entries = 0;
    long kibibytes = 0;
    try (BufferedReader lines = du.inputReader(ISO_8859_1)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        entries++;
        String size = line.substring(0, Math.max(0, line.indexOf('\t')));
        if (!size.isEmpty()
            && size.length() <= MAX_DIGITS
            && size.chars().allMatch(Character::isDigit)) {
          kibibytes = Math.max(kibibytes, Long.parseLong(size));
        }
      }
    }
    return deleted + Math.max(1_024 * kibibytes, LEAST_BYTES * entries);
  }

  private static long deletedButOpen(Path directory, List<Long> processes) throws IOException {
    Object disk = Files.getAttribute(requireNonNull(directory.getParent()), "unix:dev");
    Map<Object, Long> sizesByInode = new HashMap<>();
    for (long pid : processes) {
      for (File open :
          requireNonNullElse(new File("/proc/" + pid + "/fd").listFiles(), new File[0])) {
        try {
          Map<String, Object> file = Files.readAttributes(open.toPath(), "unix:dev,ino,nlink,size");
          if (disk.equals(file.get("dev")) && Objects.equals(file.get("nlink"), 0)) {
            sizesByInode.put(
                requireNonNull(file.get("ino")), (Long) requireNonNull(file.get("size")));
          }
        } catch (IOException closedMeanwhile) {
          // It takes no room now.
        }
      }
    }
    return sizesByInode.values().stream().mapToLong(Long::longValue).sum();
  }
}
