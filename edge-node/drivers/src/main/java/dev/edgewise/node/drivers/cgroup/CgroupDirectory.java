package dev.edgewise.node.drivers.cgroup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.format.Durations;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One cgroup in one hierarchy. A cgroup can vanish at any time, and kernels differ in their files,
 * so what cannot be read is empty.
 *
 * @param unified whether it is of version 2
 */
record CgroupDirectory(Path path, boolean unified) {
  private static final String TOTAL = "total=";

  CgroupDirectory child(String name) {
    return new CgroupDirectory(path.resolve(name), unified);
  }

  /** Returns whether it is there afterwards. */
  boolean make() {
    return path.toFile().mkdir() || exists();
  }

  boolean exists() {
    return path.toFile().isDirectory();
  }

  boolean has(String file) {
    return path.resolve(file).toFile().exists();
  }

  void write(String file, Object value) throws IOException {
    try (OutputStream out = new FileOutputStream(path.resolve(file).toFile())) {
      out.write(value.toString().getBytes(US_ASCII));
    } catch (IOException e) {
      throw new IOException(
          "cannot write %s to %s: %s".formatted(value, path.resolve(file), e.getMessage()), e);
    }
  }

  boolean tryWrite(String file, Object value) {
    try {
      write(file, value);
      return true;
    } catch (IOException notHere) {
      return false;
    }
  }

  List<String> words(String file) {
    try (InputStream in = Files.newInputStream(path.resolve(file))) {
      String text = new String(in.readAllBytes(), US_ASCII).strip().replace('\n', ' ');
      return text.isEmpty() ? List.of() : List.of(text.split(" ", -1));
    } catch (IOException notHere) {
      return List.of();
    }
  }

  Optional<Long> number(String file) {
    return words(file).stream().findFirst().map(Long::valueOf);
  }

  /** Reads a file of keys and numbers. */
  Optional<Long> number(String file, String key) {
    List<String> words = words(file);
    int at = words.indexOf(key);
    return at < 0 ? Optional.empty() : Optional.of(Long.valueOf(words.get(at + 1)));
  }

  /** Reads a line of pressure, such as "some avg10=0.00 avg60=0.00 avg300=0.00 total=1234". */
  Optional<Duration> stalled(String file, String line) {
    return words(file).stream()
        .dropWhile(word -> !word.equals(line))
        .filter(word -> word.startsWith(TOTAL))
        .findFirst()
        .map(total -> Durations.ofMicros(Long.parseLong(total.substring(TOTAL.length()))));
  }

  List<CgroupDirectory> children() {
    try {
      // Listing is slow, and a directory with only two hard links has no subdirectory.
      if (Files.getAttribute(path, "unix:nlink").equals(2)) {
        return List.of();
      }
    } catch (IOException gone) {
      return List.of();
    }
    return Stream.of(requireNonNullElse(path.toFile().listFiles(File::isDirectory), new File[0]))
        .map(directory -> child(directory.getName()))
        .toList();
  }

  /** Returns it and all beneath it. */
  Stream<CgroupDirectory> tree() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(CgroupDirectory::tree));
  }

  /** Removes those of its tree that hold no process, and returns whether that was all. */
  boolean remove() {
    if (path.toFile().delete()) {
      return true;
    }
    children().forEach(CgroupDirectory::remove);
    return path.toFile().delete() || !exists();
  }
}
