package dev.edgewise.api.internal.format;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the plain files that a name stands for in a directory, and never leaves that directory. A
 * link that stays inside counts as what it leads to, but no wildcard looks through one. It blocks.
 */
public final class FileSearch {
  public static final String LEADS_OUT = "it is a link that leads out of the directory";
  public static final String NOT_PLAIN = "it is not a plain file or a directory";

  private static final int MAX_ENTRIES = 1_000_000;
  private static final int MAX_PROBLEMS = 10;

  /** The directory that is searched. */
  public interface Tree {
    /** Returns its real path. */
    Path root();

    /** Returns the real path that a link leads to. */
    default Path follow(Path link) throws IOException {
      return link.toRealPath();
    }

    /** Opens the directory at a real path. Only the last parts of its entries are used. */
    @SuppressWarnings("StreamResourceLeak") // Its caller closes it.
    default DirectoryStream<Path> list(Path directory) throws IOException {
      return Files.newDirectoryStream(directory);
    }
  }

  /** A file, with its name below the root and its real path. */
  public record Found(String name, Path file, long size) {}

  /** Something that the name stands for, and that cannot be taken. */
  public record Problem(String name, String why) {}

  /**
   * The files in the order of their names, and the first few problems.
   *
   * @param exists whether anything has that name or matches it, if only an empty directory
   */
  public record Result(boolean exists, List<Found> files, List<Problem> problems) {}

  private final Tree tree;
  private final List<Found> files = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();
  private final Set<Path> above = new HashSet<>();
  private boolean exists;
  private int entries;

  private FileSearch(Tree tree) {
    this.tree = tree;
  }

  /**
   * Finds the file or directory of that very name, or else what it matches as a {@link
   * FilePattern}. The empty name is the root. Past a job's limit on files it gives none.
   */
  public static Result find(Tree tree, String name) {
    FileSearch search = new FileSearch(tree);
    try {
      boolean literal =
          !FilePattern.hasWildcards(name)
              || Files.exists(tree.root().resolve(name), NOFOLLOW_LINKS);
      String start = literal ? name : FilePattern.fixedStart(name).replaceFirst("/$", "");
      FilePattern pattern = new FilePattern(name);
      FilePattern.Progress progress =
          start.isEmpty() && !literal ? pattern.start() : pattern.after(start);
      search.visit(start, search.realPathOf(start), progress);
    } catch (IOException | InvalidPathException e) {
      if (!(e instanceof NoSuchFileException)) {
        search.complain(name, e);
      }
    }
    if (search.isPastALimit()) {
      String why =
          search.entries > MAX_ENTRIES
              ? "there are more than " + MAX_ENTRIES + " entries to look through"
              : "it has more than " + FileNames.MAX_FILES + " files; pack them with tar";
      return new Result(true, List.of(), List.of(new Problem(name, why)));
    }
    search.files.sort(Comparator.comparing(Found::name));
    return new Result(search.exists, search.files, search.problems);
  }

  private Path realPathOf(String name) throws IOException {
    Path path = tree.root();
    for (String part : name.split("/", -1)) {
      path = path.resolve(part);
      path = Files.isSymbolicLink(path) ? follow(path) : path;
    }
    return path;
  }

  private Path follow(Path link) throws IOException {
    Path target;
    try {
      target = tree.follow(link);
    } catch (NoSuchFileException e) {
      throw new IOException("it is a link that leads nowhere", e);
    }
    if (!target.startsWith(tree.root())) {
      throw new IOException(LEADS_OUT);
    }
    return target;
  }

  private void visit(String name, Path path, FilePattern.Progress progress) throws IOException {
    BasicFileAttributes kind =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    exists |= progress.isMatch();
    if (kind.isDirectory()) {
      descend(name, path, progress);
    } else if (!progress.isMatch()) {
      return;
    } else if (kind.isSymbolicLink()) {
      visit(name, follow(path), progress);
    } else if (kind.isRegularFile()) {
      checkName(name, path);
      files.add(new Found(name, path, kind.size()));
    } else {
      throw new IOException(NOT_PLAIN);
    }
  }

  private void descend(String name, Path directory, FilePattern.Progress progress)
      throws IOException {
    if (!above.add(directory)) {
      throw new IOException("it is a link to a directory that holds it");
    }
    try {
      for (Path entry : entriesOf(directory, progress)) {
        String inner = name.isEmpty() ? entry.toString() : name + "/" + entry;
        try {
          if (!isPastALimit()) {
            visit(inner, directory.resolve(entry), progress.enter(entry.toString()));
          }
        } catch (IOException e) {
          complain(inner, e);
        }
      }
    } finally {
      above.remove(directory);
    }
  }

  // Read to its end before any is visited, so that one directory is open at a time.
  private List<Path> entriesOf(Path directory, FilePattern.Progress progress) throws IOException {
    List<Path> wanted = new ArrayList<>();
    try (DirectoryStream<Path> listing = tree.list(directory)) {
      for (Path entry : listing) {
        if (++entries > MAX_ENTRIES) {
          break;
        }
        Path last = entry.getName(entry.getNameCount() - 1);
        if (!progress.enter(last.toString()).isDeadEnd()) {
          wanted.add(last);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getCause());
    }
    return wanted;
  }

  private static void checkName(String name, Path file) throws IOException {
    try {
      var unused = FileNames.inJobDirectory("file", name);
      if (file.equals(file.getFileSystem().getPath(file.toString()))) {
        return;
      }
    } catch (IllegalArgumentException e) {
      // It is reported below, in words that fit a name that nobody typed.
    }
    throw new IOException(
        "its name is too long, or has a backslash, a control character or bytes that are no text");
  }

  private boolean isPastALimit() {
    return files.size() > FileNames.MAX_FILES || entries > MAX_ENTRIES;
  }

  private void complain(String name, Exception failure) {
    exists = true;
    if (problems.size() < MAX_PROBLEMS) {
      problems.add(new Problem(name.replaceAll("\\p{Cc}", "?"), inWords(failure)));
    }
  }

  /** Says what went wrong with a file, without its path. */
  public static String inWords(Exception failure) {
    if (failure instanceof AccessDeniedException) {
      return "it may not be read";
    }
    if (failure instanceof NoSuchFileException) {
      return "it has gone";
    }
    return String.valueOf(
        failure instanceof FileSystemException refusal
            ? refusal.getReason()
            : failure.getMessage());
  }
}
