package dev.edgewise.node.store;

import dev.edgewise.node.core.drain.Adoption;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import java.sql.SQLException;
import java.util.Optional;

/** Applies each kind of journal record to its table. */
final class RecordWriter {
  private RecordWriter() {}

  static void apply(Database db, JournalRecord record) throws SQLException {
    if (record instanceof JournalRecord.AddJob add) {
      JobTable.insert(db, add.job(), add.decision());
      Retention.keepPrerequisites(db, add.job());
    } else if (record instanceof JournalRecord.UpdateJob update) {
      JobTable.update(db, update.key(), update.history(), update.decision());
    } else if (record instanceof JournalRecord.AdoptJobs adopted) {
      Adoption.apply(adopted, new AdoptedJobs(db));
    } else if (record instanceof JournalRecord.Together together) {
      for (JournalRecord each : together.records()) {
        apply(db, each);
      }
    } else if (record instanceof JournalRecord.PutRun put) {
      StartedRunTable.put(db, put.run(), put.outcome());
    } else if (record instanceof JournalRecord.EraseRun erase) {
      StartedRunTable.delete(db, erase.run());
    } else if (record instanceof JournalRecord.PutNote put) {
      NoteTable.put(db, put);
    } else if (record instanceof JournalRecord.EraseNote erase) {
      NoteTable.delete(db, erase.topic(), erase.name());
    } else if (record instanceof JournalRecord.WriteCopy change) {
      CopyTable.write(db, change);
    } else if (record instanceof JournalRecord.EraseCopy erasure) {
      CopyTable.erase(db, erasure);
    } else {
      throw new IllegalArgumentException("no table takes " + record.getClass());
    }
  }

  private record AdoptedJobs(Database db) implements Adoption.Table<SQLException> {
    @Override
    public Optional<JobRecord> find(String tenant, String id) throws SQLException {
      return JobTable.find(db, tenant, id);
    }

    @Override
    public void insert(JobRecord job) throws SQLException {
      JobTable.insertFinished(db, job);
    }

    @Override
    public void update(long key, JobHistory history) throws SQLException {
      JobTable.update(db, key, history, null);
    }
  }
}
