package dev.edgewise.node.store;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The database, which follows the log. A read first applies the commits that it lacks, in a
 * transaction that stays open until the next save, so it neither syncs nor needs room on the disk.
 */
final class JournalTables {
  private final Database db;
  private final Deque<Commit> unapplied = new ConcurrentLinkedDeque<>();
  private final Deque<Commit> applied = new ArrayDeque<>(); // Guarded by this.
  private boolean inTransaction; // Guarded by this.
  private final AtomicLong unsavedBytes = new AtomicLong();
  private volatile long saved;
  private volatile boolean failing;

  /** Takes a database of the present format. */
  JournalTables(Database db) throws SQLException {
    this.db = db;
    Retention.keepCount(db);
    CopyTable.keepCount(db);
    saved = savedIn(db);
  }

  /** Returns the number of the last commit that a database of any format has saved. */
  static long savedIn(Database db) throws SQLException {
    return db.number("PRAGMA user_version") == 0
        ? 0
        : db.number("SELECT coalesce(max(commits), 0) FROM node");
  }

  /** Saves what the log held beyond the database. */
  void replay(List<CommitLog.Entry> entries) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    entries.forEach(entry -> add(entry.decode(unreadable)));
    save(
        same -> {
          unreadable.store(same);
          return true;
        });
  }

  /** Takes the next commit of the log. It never waits. */
  void add(Commit commit) {
    unsavedBytes.addAndGet(commit.bytes());
    unapplied.add(commit);
  }

  long saved() {
    return saved;
  }

  long unsavedBytes() {
    return unsavedBytes.get();
  }

  /** Returns whether the last save failed. */
  boolean isFailing() {
    return failing;
  }

  /** Runs a task that sees every commit. */
  synchronized <T> T read(Database.Task<T> task) throws SQLException {
    try {
      catchUp();
      return task.run(db);
    } catch (SQLException | RuntimeException failure) {
      rollBack(failure);
      throw failure;
    }
  }

  /** Makes every commit durable in the database, along with a further change. */
  synchronized <T> T save(Database.Task<T> change) throws SQLException {
    try {
      begin();
      catchUp();
      T result = change.run(db);
      long last = applied.isEmpty() ? saved : applied.getLast().number();
      db.update("UPDATE node SET commits = ?", last);
      db.update("COMMIT");
      inTransaction = false;
      unsavedBytes.addAndGet(-applied.stream().mapToLong(Commit::bytes).sum());
      applied.clear();
      saved = last;
      failing = false;
      return result;
    } catch (SQLException | RuntimeException failure) {
      failing = true;
      rollBack(failure);
      throw failure;
    }
  }

  private void begin() throws SQLException {
    if (!inTransaction) {
      db.update("BEGIN IMMEDIATE");
      inTransaction = true;
    }
  }

  private void catchUp() throws SQLException {
    if (unapplied.isEmpty()) {
      return;
    }
    begin();
    RecordWriter writer = new RecordWriter(db);
    // Only those that are here now, or fast writes would never let it end.
    for (int left = unapplied.size(); left > 0; left--) {
      applied.add(unapplied.remove());
      writer.add(applied.getLast());
    }
    writer.finish();
    JournalClock.store(db, applied.getLast().time());
  }

  private void rollBack(Exception cause) {
    db.rollBack(cause);
    inTransaction = false;
    while (!applied.isEmpty()) {
      unapplied.addFirst(applied.removeLast());
    }
  }
}
