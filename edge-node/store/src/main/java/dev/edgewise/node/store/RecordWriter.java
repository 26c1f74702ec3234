package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.drain.Adoption;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.RunId;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * Applies commits to the tables. It writes each row once, as the last of them leaves it, so a short
 * job costs one insertion.
 */
final class RecordWriter {
  /** A job's row. What was added is null if the row exists already. */
  private record JobWrite(
      @Nullable JobRecord added,
      long addedAtMs,
      JobHistory history,
      @Nullable PlacementDecision decision,
      long changedAtMs) {
    JobWrite then(JobWrite later) {
      return new JobWrite(
          added,
          addedAtMs,
          later.history,
          later.decision == null ? decision : later.decision,
          later.changedAtMs);
    }
  }

  private record NoteName(String topic, String name) {}

  private record CopyPart(long key, String part) {}

  private final Database db;
  private final UnreadableTable rejected = new UnreadableTable();
  private final Map<Long, JobWrite> jobs = new LinkedHashMap<>();
  private final Map<RunId, JournalRecord> runs = new LinkedHashMap<>();
  private final Map<NoteName, JournalRecord> notes = new LinkedHashMap<>();
  private final Map<Long, Map<CopyPart, CopyRow>> copies = new LinkedHashMap<>();

  RecordWriter(Database db) {
    this.db = db;
  }

  void add(Commit commit) throws SQLException {
    for (JournalRecord record : commit.records()) {
      add(record, commit.time());
    }
  }

  private void add(JournalRecord record, JournalClock.Reading time) throws SQLException {
    long now = time.clockMs();
    if (record instanceof JournalRecord.AddJob add) {
      if (!add.job().history().homesBefore().isEmpty() || jobs.containsKey(add.job().key())) {
        writeJobs(); // It may take the place of an earlier row.
      }
      jobs.put(
          add.job().key(), new JobWrite(add.job(), now, add.job().history(), add.decision(), now));
    } else if (record instanceof JournalRecord.UpdateJob update) {
      jobs.merge(
          update.key(),
          new JobWrite(null, now, update.history(), update.decision(), now),
          JobWrite::then);
    } else if (record instanceof JournalRecord.AdoptJobs adopted) {
      writeJobs();
      Adoption.apply(adopted, new AdoptedJobs(db, time));
    } else if (record instanceof JournalRecord.Together together) {
      for (JournalRecord each : together.records()) {
        add(each, time);
      }
    } else if (record instanceof JournalRecord.PutRun put) {
      runs.put(put.run(), put);
    } else if (record instanceof JournalRecord.EraseRun erase) {
      runs.put(erase.run(), erase);
    } else if (record instanceof JournalRecord.PutNote put) {
      notes.put(new NoteName(put.topic(), put.name()), put);
    } else if (record instanceof JournalRecord.EraseNote erase) {
      notes.put(new NoteName(erase.topic(), erase.name()), erase);
    } else if (record instanceof JournalRecord.WriteCopy change) {
      addCopyRows(change);
    } else if (record instanceof JournalRecord.EraseCopy erasure) {
      writeCopies();
      CopyTable.erase(db, erasure);
    } else {
      throw new IllegalArgumentException("no table takes " + record.getClass());
    }
  }

  private void addCopyRows(JournalRecord.WriteCopy change) throws SQLException {
    for (CopyRow row : change.rows()) {
      if (row.part().isEmpty()) {
        writeCopies(); // It stands for every part of its key.
        CopyTable.write(db, change.number(), List.of(row));
      } else {
        copies
            .computeIfAbsent(change.number(), first -> new LinkedHashMap<>())
            .put(new CopyPart(row.key(), row.part()), row);
      }
    }
  }

  /** Writes what it has held back. */
  void finish() throws SQLException {
    writeJobs();
    writeCopies();
    for (JournalRecord last : runs.values()) {
      if (last instanceof JournalRecord.PutRun put) {
        StartedRunTable.put(db, put.run(), put.outcome());
      } else if (last instanceof JournalRecord.EraseRun erase) {
        StartedRunTable.delete(db, erase.run());
      }
    }
    for (JournalRecord last : notes.values()) {
      if (last instanceof JournalRecord.PutNote put) {
        NoteTable.put(db, put);
      } else if (last instanceof JournalRecord.EraseNote erase) {
        NoteTable.delete(db, erase.topic(), erase.name());
      }
    }
    rejected.store(db);
  }

  private void writeJobs() throws SQLException {
    for (Map.Entry<Long, JobWrite> row : jobs.entrySet()) {
      JobWrite write = row.getValue();
      if (write.added() == null) {
        JobTable.update(db, row.getKey(), write.history(), write.decision(), write.changedAtMs());
      } else {
        insert(write.added(), write);
      }
    }
    jobs.clear();
  }

  private void insert(JobRecord added, JobWrite write) throws SQLException {
    JobRecord job = added.with(write.history());
    try {
      JobTable.insert(
          db, job, requireNonNull(write.decision()), write.addedAtMs(), write.changedAtMs());
    } catch (SQLException e) {
      if (e.getErrorCode() != SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
        throw e;
      }
      // The log has it for good, so a refusal would stop the node at this start and every later
      // one.
      db.discardStatements();
      rejected.add(
          "record", JobRows.nameOf(job.key(), job.tenant(), job.id()), e, Codec.encode(job));
      return;
    }
    if (!job.history().isOver()) {
      Retention.keepPrerequisites(db, added);
    }
  }

  private void writeCopies() throws SQLException {
    for (Map.Entry<Long, Map<CopyPart, CopyRow>> copy : copies.entrySet()) {
      CopyTable.write(db, copy.getKey(), copy.getValue().values());
    }
    copies.clear();
  }

  private record AdoptedJobs(Database db, JournalClock.Reading time)
      implements Adoption.Table<SQLException> {
    @Override
    public Optional<JobRecord> find(String tenant, String id) throws SQLException {
      return JobTable.find(db, tenant, id);
    }

    @Override
    public void insert(JobRecord job) throws SQLException {
      JobTable.insertFinished(db, job, time);
    }

    @Override
    public void update(long key, JobHistory history) throws SQLException {
      JobTable.update(db, key, history, null, time.clockMs());
    }
  }
}
