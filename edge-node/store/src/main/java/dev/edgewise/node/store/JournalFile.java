package dev.edgewise.node.store;

import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.support.LocalFiles;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.sqlite.SQLiteErrorCode;

/** Opens, checks and commits to the journal's files. It belongs to one thread at a time. */
public final class JournalFile implements AutoCloseable {
  static final String NAME = "journal.db";
  static final String MARK = "journal.mark";

  /**
   * Whose journal this is.
   *
   * @param store chosen at random when the journal was made
   * @param incarnation about the millisecond of this start, and always above the last
   */
  public record Identity(String store, long incarnation) {}

  private final Path file;
  private final Database db;
  private final HighWaterMark mark;
  private final JournalClock clock;
  private long commits;

  private JournalFile(Path file, Database db, JournalClock.Source time)
      throws SQLException, IOException {
    this.file = file;
    this.db = db;
    prepare(db, file);
    this.commits = db.number("SELECT coalesce(max(commits), 0) FROM node");
    this.clock = new JournalClock(db, time);
    this.mark = new HighWaterMark(file.resolveSibling(MARK));
  }

  /** Opens the journal in a directory that the caller has locked, creating it if need be. */
  public static JournalFile open(Path directory) throws IOException {
    return open(directory, JournalClock.Source.SYSTEM);
  }

  static JournalFile open(Path directory, JournalClock.Source time) throws IOException {
    Path file = directory.resolve(NAME);
    if (Files.notExists(file)) {
      LocalFiles.createPrivateFile(file); // SQLite gives its other files the same permissions.
    }
    try {
      checkNothingIsLost(file);
      Database db = new Database(file);
      try {
        return new JournalFile(file, db, time);
      } catch (SQLException | IOException | RuntimeException failure) {
        db.close();
        throw failure;
      }
    } catch (SQLException e) {
      throw unusable(file, e);
    }
  }

  private static void prepare(Database db, Path file) throws SQLException {
    db.script(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            + " PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY");
    String finding = db.query("PRAGMA quick_check(1)", row -> row.getString(1)).get(0);
    if (!finding.equals("ok")) {
      throw damaged(file, finding);
    }
    JournalSchema.migrate(db, file, JournalSchema.STEPS);
    Retention.keepCount(db);
    CopyTable.keepCount(db);
  }

  // Read-only, because a connection that can write deletes a damaged log when it closes.
  private static void checkNothingIsLost(Path file) throws SQLException, IOException {
    long marked = HighWaterMark.read(file.resolveSibling(MARK));
    if (marked == 0) {
      return;
    }
    long commits;
    try (Database db = Database.readOnly(file)) {
      commits =
          db.number("PRAGMA user_version") == 0
              ? 0
              : db.number("SELECT coalesce(max(commits), 0) FROM node");
    }
    if (commits < marked) {
      throw new StartupException(
          "%s has lost writes: it holds %d commits of at least %d, so it or its -wal file is damaged. Restore a backup, or delete %s to go on with what is left"
              .formatted(file, commits, marked, file.resolveSibling(MARK)));
    }
  }

  /** Records one more start of the named node. */
  public Identity claim(String node, Instant now) {
    return atStart(
        same ->
            same.atomically(
                unused -> {
                  List<String> owners = db.query("SELECT name FROM node", row -> row.getString(1));
                  if (owners.isEmpty()) {
                    db.update(
                        "INSERT INTO node VALUES (?, ?, 0, 0, 0, NULL, NULL)",
                        node,
                        UUID.randomUUID().toString());
                  } else if (!owners.contains(node)) {
                    throw new StartupException(
                        "%s belongs to the node '%s', not '%s'; use that name, or another data directory"
                            .formatted(file.getParent(), owners.get(0), node));
                  }
                  db.update(
                      "UPDATE node SET incarnation = max(incarnation + 1, ?)", now.toEpochMilli());
                  clock.save(db);
                  return db.query(
                          "SELECT store, incarnation FROM node",
                          row -> new Identity(row.getString(1), row.getLong(2)))
                      .get(0);
                }));
  }

  public Recovered recover() {
    return atStart(
        same -> {
          Recovered found = read();
          for (JobRecord job : found.unfinishedJobs()) {
            Retention.keepPrerequisites(db, job);
          }
          return found;
        });
  }

  Recovered read() throws SQLException {
    List<JobRecord> unfinished = JobTable.unfinished(db);
    return new Recovered(
        unfinished,
        JobTable.ages(db, unfinished, clock),
        JobTable.highestKey(db),
        StartedRunTable.all(db),
        NoteTable.all(db));
  }

  private <T> T atStart(Database.Task<T> task) {
    try {
      return task.run(db);
    } catch (SQLException e) {
      throw unusable(file, e);
    }
  }

  /** Makes the records durable together. */
  void commit(List<JournalRecord> records) throws SQLException, IOException {
    commit(
        same -> {
          for (JournalRecord record : records) {
            RecordWriter.apply(same, record);
          }
          return true;
        });
  }

  void commit(Database.Task<?> change) throws SQLException, IOException {
    // The mark trails by one commit, since a torn last commit is normal after a power cut.
    mark.write(commits);
    db.atomically(
        same -> {
          clock.save(same);
          change.run(same);
          return same.update("UPDATE node SET commits = ?", commits + 1);
        });
    commits++;
  }

  Database db() {
    return db;
  }

  JournalClock clock() {
    return clock;
  }

  Path path() {
    return file;
  }

  static boolean isDamage(SQLException failure) {
    int code = failure.getErrorCode();
    return code == SQLiteErrorCode.SQLITE_CORRUPT.code
        || code == SQLiteErrorCode.SQLITE_NOTADB.code;
  }

  private static StartupException unusable(Path file, SQLException failure) {
    return isDamage(failure)
        ? damaged(file, String.valueOf(failure.getMessage()))
        : new StartupException("cannot use " + file + ": " + failure.getMessage(), failure);
  }

  private static StartupException damaged(Path file, String finding) {
    return new StartupException(
        "%s is damaged (%s). Restore a backup, or move the journal.* files away to start empty"
            .formatted(file, finding));
  }

  @Override
  public void close() throws IOException {
    try (mark) {
      db.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
