package dev.edgewise.api.internal.format;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A client's own files: those that it sends to a job's directory, and those that it saves. It
 * blocks.
 */
public final class ClientFiles {
  /** A file, and its name in the job's directory. */
  public record Named(String name, Path file) {}

  private ClientFiles() {}

  /**
   * Returns the files of a file, directory or pattern, in the order of their names.
   *
   * @param base what a relative place starts from
   * @param name replaces the file or directory, or the directories before the first wildcard; "."
   *     is the job's directory itself. Without it, a path below the base keeps its name, so that
   *     the command can name it as typed.
   * @throws IllegalArgumentException if there is none, or one cannot be taken
   */
  public static List<Named> find(Path base, String place, @Nullable String name) {
    Path whole = base.resolve(place);
    if (Files.isRegularFile(whole)) {
      return List.of(new Named(name == null ? keptName(base, place) : name, whole));
    }
    if (Files.isDirectory(whole)) {
      return search(whole, "", name == null ? keptName(base, place) : name);
    }
    if (Files.exists(whole) || !FilePattern.hasWildcards(place)) {
      throw new IllegalArgumentException(
          whole + ": " + (Files.exists(whole) ? FileSearch.NOT_PLAIN : "no such file"));
    }
    String start = FilePattern.fixedStart(place);
    String kept = isBelow(start) ? keptName(base, start) : "";
    return search(
        base.resolve(start),
        place.substring(start.length()).replaceFirst("/+$", ""),
        name == null ? kept : name);
  }

  /** Makes the directory that a file is to be saved in, unless one or a link to one is there. */
  public static Path makeParent(Path file) throws IOException {
    Path parent = requireNonNull(file.toAbsolutePath().getParent());
    return Files.isDirectory(parent) ? parent : Files.createDirectories(parent);
  }

  private static boolean isBelow(String place) {
    Path plain = Path.of(place).normalize();
    return !plain.isAbsolute() && !plain.startsWith("..");
  }

  private static String keptName(Path base, String place) {
    Path kept =
        isBelow(place)
            ? Path.of(place).normalize()
            : base.resolve(place).toAbsolutePath().normalize().getFileName();
    return kept == null ? "" : kept.toString().replace(File.separatorChar, '/');
  }

  private static List<Named> search(Path directory, String pattern, String name) {
    FileSearch.Result result;
    try {
      Path root = directory.toRealPath();
      result = FileSearch.find(() -> root, pattern);
    } catch (IOException e) {
      throw new IllegalArgumentException(directory + ": no such directory", e);
    }
    if (!result.problems().isEmpty()) {
      FileSearch.Problem first = result.problems().get(0);
      throw new IllegalArgumentException(
          "cannot take '%s': %s".formatted(shown(directory, first.name()), first.why()));
    }
    if (result.files().isEmpty()) {
      throw new IllegalArgumentException(
          "there is no file %s '%s'"
              .formatted(pattern.isEmpty() ? "in" : "that matches", shown(directory, pattern)));
    }
    String prefix = name.matches("(\\./?)?") ? "" : name.replaceFirst("/?$", "/");
    return result.files().stream()
        .map(found -> new Named(prefix + found.name(), directory.resolve(found.name())))
        .toList();
  }

  private static String shown(Path directory, String name) {
    return directory.toString().isEmpty() || name.isEmpty()
        ? directory + name
        : directory + File.separator + name;
  }
}
