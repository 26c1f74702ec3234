package dev.edgewise.node.store;

import dev.edgewise.node.support.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * Copies what a node cannot rebuild: its journal, its audit trail, the keys in its {@code fleet}
 * folder, and on request its uploads and outputs.
 */
public final class Backup {
  /**
   * The file that opens the secrets in a journal. It is left out, so that a copy alone gives none
   * away.
   */
  public static final String SECRETS_KEY = "secrets.key";

  private static final String FLEET = "fleet";
  private static final String OBJECTS = "objects";
  private static final String OBJECTS_CLOCK = "objects.clock";

  /** What a copy holds. */
  public record Contents(
      String node, long jobs, long unfinishedJobs, boolean fleetKeys, long secrets, long objects) {}

  private Backup() {}

  /** Like {@link #take(Path, Path, boolean)}, without objects. */
  public static Contents take(Path dataDir, Path target) throws IOException {
    return take(dataDir, target, false);
  }

  /**
   * Makes a directory that is laid out like a data directory. It appears whole or not at all, and
   * holds the journal as of one commit, whether or not the node is running.
   *
   * @throws IllegalArgumentException if there is no journal, or the target cannot be a new
   *     directory
   */
  public static Contents take(Path dataDir, Path target, boolean withObjects) throws IOException {
    Path journal = dataDir.resolve(JournalFile.NAME);
    Path parent = target.toAbsolutePath().getParent();
    if (!Files.isRegularFile(journal)) {
      throw new IllegalArgumentException(
          "found no journal in %s; give the node's --config, --name or --data-dir, as its user"
              .formatted(dataDir));
    }
    if (parent == null || Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw new IllegalArgumentException(target + " exists already; name a new directory");
    }
    if (!Files.isDirectory(parent) || !Files.isWritable(parent)) {
      throw new IllegalArgumentException(parent + " is not a directory that can be written");
    }
    Path draft = Files.createTempDirectory(parent, ".edgewise-backup-");
    try {
      Contents contents = fill(draft, dataDir, withObjects);
      LocalFiles.sync(draft);
      Files.move(draft, target);
      LocalFiles.sync(parent);
      return contents;
    } catch (SQLException e) {
      throw new IOException(
          "cannot copy %s to %s: %s".formatted(journal, target, e.getMessage()), e);
    } finally {
      discard(draft);
    }
  }

  private static Contents fill(Path draft, Path dataDir, boolean withObjects)
      throws IOException, SQLException {
    Path journal = dataDir.resolve(JournalFile.NAME);
    Path copy = draft.resolve(JournalFile.NAME);
    // Before the journal and after it, as a running node both drops objects and adds them.
    long objects = withObjects ? copyNewObjects(dataDir, draft) : 0;
    // Read first, as a running node moves it on.
    long mark = HighWaterMark.read(dataDir.resolve(JournalFile.MARK));
    // And the log before the database, since its entries go once the database has them.
    Map<Long, CommitLog.Entry> logged = CommitLog.read(dataDir);
    copyDatabase(journal, copy);
    complete(copy, logged);
    objects += withObjects ? copyNewObjects(dataDir, draft) : 0;
    if (Files.exists(dataDir.resolve(AuditTable.NAME))) {
      copyDatabase(dataDir.resolve(AuditTable.NAME), draft.resolve(AuditTable.NAME));
    }
    boolean fleetKeys = Files.isDirectory(dataDir.resolve(FLEET));
    if (fleetKeys) {
      copyFolder(dataDir.resolve(FLEET), draft.resolve(FLEET));
    }
    try (Database db = Database.readOnly(copy)) {
      if (db.number("SELECT commits FROM node") < mark) {
        throw new IOException(journal + " has lost writes, so a copy of it would be no backup");
      }
      return new Contents(
          db.query("SELECT name FROM node", row -> row.getString(1)).get(0),
          db.number("SELECT count(*) FROM jobs WHERE final_state IS NOT ?", JobTable.MOVED),
          db.number("SELECT count(*) FROM jobs WHERE final_state IS NULL"),
          fleetKeys,
          // The first format has no notes.
          db.number("PRAGMA user_version") < 2
              ? 0
              : db.number("SELECT count(*) FROM notes WHERE topic = 'secret'"),
          objects);
    }
  }

  private static void complete(Path journal, Map<Long, CommitLog.Entry> logged)
      throws IOException, SQLException {
    try (Database db = new Database(journal)) {
      List<CommitLog.Entry> missing = CommitLog.after(JournalTables.savedIn(db), logged);
      if (!missing.isEmpty()) {
        new JournalTables(db).replay(missing);
      }
      // A restored standby would take an old copy of another home's jobs for a current one.
      if (db.number("SELECT count(*) FROM sqlite_master WHERE name = 'copies'") > 0) {
        db.script(
            "DELETE FROM copies; DELETE FROM notes WHERE topic IN ('held-copy', 'retention-hold'); PRAGMA incremental_vacuum");
      }
    }
    LocalFiles.sync(journal);
  }

  private static void copyDatabase(Path from, Path to) throws IOException, SQLException {
    try (Database db = Database.readOnly(from)) {
      db.update("VACUUM INTO ?", LocalFiles.createPrivateFile(to).toAbsolutePath().toString());
    }
    LocalFiles.sync(to);
  }

  /** Returns how many it added. An object never changes once it has its name. */
  private static long copyNewObjects(Path dataDir, Path draft) throws IOException {
    Path from = dataDir.resolve(OBJECTS);
    if (!Files.isDirectory(from)) {
      return 0;
    }
    Path to = LocalFiles.createPrivateDirectories(draft.resolve(OBJECTS));
    long added = 0;
    // What lies beside the tenants' directories is still being written.
    try (DirectoryStream<Path> tenants = Files.newDirectoryStream(from, Files::isDirectory)) {
      for (Path tenant : tenants) {
        Path copies = LocalFiles.createPrivateDirectories(to.resolve(tenant.getFileName()));
        try (DirectoryStream<Path> objects = Files.newDirectoryStream(tenant)) {
          for (Path object : objects) {
            added += copyIfNew(object, copies.resolve(object.getFileName())) ? 1 : 0;
          }
        }
        LocalFiles.sync(copies);
      }
    }
    copyIfNew(dataDir.resolve(OBJECTS_CLOCK), draft.resolve(OBJECTS_CLOCK));
    LocalFiles.sync(Files.setLastModifiedTime(to, Files.getLastModifiedTime(from)));
    return added;
  }

  /** Keeps the file's date, by which objects age. Returns false if the node has just dropped it. */
  private static boolean copyIfNew(Path from, Path to) throws IOException {
    if (Files.exists(to)) {
      return false;
    }
    try {
      FileTime date = Files.getLastModifiedTime(from);
      try (InputStream content = Files.newInputStream(from);
          OutputStream copy = Files.newOutputStream(LocalFiles.createPrivateFile(to))) {
        content.transferTo(copy);
      }
      LocalFiles.sync(Files.setLastModifiedTime(to, date));
      return true;
    } catch (NoSuchFileException dropped) {
      return false;
    }
  }

  private static void copyFolder(Path from, Path to) throws IOException {
    LocalFiles.createPrivateDirectories(to);
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(from)) {
      for (Path entry : entries) {
        Path copy = to.resolve(entry.getFileName());
        if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          copyFolder(entry, copy);
        } else {
          copyFile(entry, copy);
        }
      }
    }
    LocalFiles.sync(to);
  }

  private static void copyFile(Path from, Path to) throws IOException {
    byte[] content;
    try {
      content = Files.readAllBytes(from);
    } catch (NoSuchFileException draftOfARunningNode) {
      return;
    }
    LocalFiles.sync(Files.write(LocalFiles.createPrivateFile(to), content));
  }

  private static void discard(Path draft) throws IOException {
    if (Files.exists(draft)) {
      LocalFiles.empty(draft);
      Files.delete(draft);
    }
  }
}
