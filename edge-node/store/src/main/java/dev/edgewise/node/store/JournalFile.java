package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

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
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;

/** Opens, checks and commits to the journal's files. One thread at a time may commit. */
public final class JournalFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalFile.class);

  static final String NAME = "journal.db";
  static final String MARK = "journal.mark";

  /** Bounds the log, and what waits in memory, when the database cannot keep up. */
  private static final long MAX_UNSAVED_BYTES = 4 << 20;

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
  private final JournalTables tables;
  private final CommitLog log;

  private JournalFile(
      Path file, Database db, Map<Long, CommitLog.Entry> logged, JournalClock.Source time)
      throws SQLException, IOException {
    this.file = file;
    this.db = db;
    prepare(db, file);
    this.tables = new JournalTables(db);
    // A log that lies beside a new database is left from another journal.
    if (db.number("SELECT count(*) FROM node") > 0) {
      tables.replay(CommitLog.after(tables.saved(), logged));
    }
    this.clock = new JournalClock(db, time);
    this.log = new CommitLog(requireNonNull(file.getParent()), tables.saved());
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
      Map<Long, CommitLog.Entry> logged = CommitLog.read(directory);
      checkNothingIsLost(file, logged);
      Database db = new Database(file);
      try {
        return new JournalFile(file, db, logged, time);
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
    Optional<String> damage = db.findDamage();
    if (damage.isPresent()) {
      throw damaged(file, damage.get());
    }
    JournalSchema.migrate(db, file, JournalSchema.STEPS);
  }

  // Read-only, because a connection that can write deletes a damaged log when it closes.
  private static void checkNothingIsLost(Path file, Map<Long, CommitLog.Entry> logged)
      throws SQLException, IOException {
    long marked = HighWaterMark.read(file.resolveSibling(MARK));
    if (marked == 0) {
      return;
    }
    long commits;
    try (Database db = Database.readOnly(file)) {
      commits = JournalTables.savedIn(db);
    }
    commits += Files.size(file) == 0 ? 0 : CommitLog.after(commits, logged).size();
    if (commits < marked) {
      throw new StartupException(
          "%s has lost writes: it holds %d commits of at least %d, so one of the journal.* files is damaged or missing. Restore a backup, or delete %s to go on with what is left"
              .formatted(file, commits, marked, file.resolveSibling(MARK)));
    }
  }

  /** Records one more start of the named node. */
  public Identity claim(String node, Instant now) {
    return atStart(
        same -> {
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
          db.update("UPDATE node SET incarnation = max(incarnation + 1, ?)", now.toEpochMilli());
          return db.query(
                  "SELECT store, incarnation FROM node",
                  row -> new Identity(row.getString(1), row.getLong(2)))
              .get(0);
        });
  }

  public Recovered recover() {
    return atStart(
        same -> {
          Recovered found = read(same);
          for (JobRecord job : found.unfinishedJobs()) {
            Retention.keepPrerequisites(db, job);
          }
          return found;
        });
  }

  Recovered read(Database db) throws SQLException {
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
      return save(task);
    } catch (SQLException e) {
      throw unusable(file, e);
    }
  }

  /** Makes the records durable together. It fails for as long as the database cannot be saved. */
  void commit(List<JournalRecord> records) throws SQLException, IOException {
    if (tables.isFailing() || tables.unsavedBytes() > MAX_UNSAVED_BYTES) {
      save(same -> true);
    }
    // The mark trails by one commit, since a torn last commit is normal after a power cut.
    mark.write(log.lastNumber());
    tables.add(log.append(clock.now(), records, tables.saved()));
  }

  /** Brings the database up to date on the disk, with the time and a further change. */
  <T> T save(Database.Task<T> change) throws SQLException {
    return tables.save(
        same -> {
          T result = change.run(same);
          clock.save(same);
          return result;
        });
  }

  JournalTables tables() {
    return tables;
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
    try (mark;
        log;
        db) {
      saveAndEmptyLog();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private void saveAndEmptyLog() throws IOException {
    try {
      if (tables.unsavedBytes() > 0) {
        save(same -> true);
      }
      log.empty();
    } catch (SQLException e) {
      LOG.warn(
          "Cannot save {}; the next start takes the rest from its log: {}", file, e.getMessage());
    }
  }
}
