package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.schedule.Schedules;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.run.RunId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a home's journal records into the rows of one copy, and such rows back into records. */
final class CopyFormat {
  /** The digests that an unfinished job or a schedule reads, which the standby must not let go. */
  static final String UPLOADS = "uploads";

  static final long NOTES_KEY = 0;

  private static final String JOB = "job";
  private static final String HISTORY = "history";
  private static final String STARTED = "started";

  /** A job of a copy, with the latest run that its home has itself started. */
  record CopiedJob(JobRecord job, @Nullable RunId started) {}

  private record Digests(List<String> all) {}

  private final Predicate<String> topics;

  /** The jobs that are not over, since an update names neither its tenant nor its files. */
  private final Map<Long, Open> open = new HashMap<>();

  private record Open(String tenant, boolean hasUploads) {}

  /** The predicate holds for the topics of the notes that are copied. */
  CopyFormat(Predicate<String> topics) {
    this.topics = topics;
  }

  /** Adopted jobs are left out, as only the journal knows their keys and ids. */
  Change of(JournalRecord record) {
    Change change = new Change(new ArrayList<>(2), new ArrayList<>(0));
    add(record, change);
    return change;
  }

  /** Returns whole jobs. The predicate holds for the runs that the home has itself started. */
  Change ofJobs(List<JobRecord> jobs, Predicate<RunId> started) {
    Change change = new Change(new ArrayList<>(), new ArrayList<>());
    for (JobRecord job : jobs) {
      change.rows().add(new CopyRow(job.key(), "", null));
      addJob(job, change);
      if (job.history().stage() instanceof Stage.Dispatched out && started.test(out.run())) {
        add(new JournalRecord.PutRun(out.run(), null), change);
      }
    }
    return change;
  }

  static Change erasing(List<Long> keys) {
    return new Change(keys.stream().map(key -> new CopyRow(key, "", null)).toList(), List.of());
  }

  private void add(JournalRecord record, Change change) {
    if (record instanceof JournalRecord.AddJob add) {
      addJob(add.job(), change);
    } else if (record instanceof JournalRecord.UpdateJob update) {
      addHistory(update.key(), update.history(), change);
    } else if (record instanceof JournalRecord.Together together) {
      together.records().forEach(each -> add(each, change));
    } else if (record instanceof JournalRecord.PutRun put) {
      change.rows().add(new CopyRow(put.run().job(), STARTED, Codec.encode(put.run())));
    } else if (record instanceof JournalRecord.PutNote put && topics.test(put.topic())) {
      change.rows().add(new CopyRow(NOTES_KEY, put.topic() + "/" + put.name(), Codec.encode(put)));
      uploadsOf(put).forEach(change.files()::add);
    } else if (record instanceof JournalRecord.EraseNote erase && topics.test(erase.topic())) {
      change.rows().add(new CopyRow(NOTES_KEY, erase.topic() + "/" + erase.name(), null));
    }
  }

  private void addJob(JobRecord job, Change change) {
    change.rows().add(new CopyRow(job.key(), JOB, Codec.encode(job)));
    if (job.history().stage() instanceof Stage.Ended) {
      StoredFile.of(job).forEach(change.files()::add);
    } else if (!job.history().isOver()) {
      addUploads(job.key(), job.tenant(), StoredFile.of(job).toList(), change);
    }
  }

  private void addHistory(long key, JobHistory history, Change change) {
    change.rows().add(new CopyRow(key, HISTORY, Codec.encode(history)));
    // One that is not known has ended, or is read later with the rest of the journal.
    Open job = history.isOver() ? open.remove(key) : open.get(key);
    if (job == null) {
      return;
    }
    if (history.stage() instanceof Stage.Ended ended) {
      StoredFile.ofOutputs(job.tenant(), ended.outcome().outputs()).forEach(change.files()::add);
    }
    if (history.isOver() && job.hasUploads()) {
      change.rows().add(new CopyRow(key, UPLOADS, null));
    } else if (!history.isOver() && history.inputs() != null) {
      addUploads(
          key, job.tenant(), StoredFile.ofInputs(job.tenant(), history.inputs()).toList(), change);
    }
  }

  private void addUploads(long key, String tenant, List<StoredFile> uploads, Change change) {
    open.put(key, new Open(tenant, !uploads.isEmpty()));
    if (!uploads.isEmpty()) {
      change.files().addAll(uploads);
      change
          .rows()
          .add(
              new CopyRow(
                  key,
                  UPLOADS,
                  Codec.encode(new Digests(uploads.stream().map(StoredFile::sha256).toList()))));
    }
  }

  private static Stream<StoredFile> uploadsOf(JournalRecord.PutNote note) {
    return new Notes(List.of(note))
        .under(Schedules.TOPIC).stream()
            .filter(schedule -> schedule.spec() != null)
            .flatMap(
                schedule ->
                    StoredFile.ofInputs(
                        schedule.tenant(), requireNonNull(schedule.spec()).job().inputs()));
  }

  /**
   * Returns the digests that a row has the standby keep, or nothing if it is not of such a part.
   */
  static Optional<List<String>> digestsIn(CopyRow row) {
    byte[] value = row.value();
    if (row.part().equals(UPLOADS)) {
      return Optional.of(
          value == null
              ? List.of()
              : Codec.tryDecode(value, Digests.class).map(Digests::all).orElse(List.of()));
    }
    return row.key() == NOTES_KEY && row.part().startsWith(Schedules.TOPIC.name() + "/")
        ? Optional.of(
            notesIn(List.of(row)).flatMap(CopyFormat::uploadsOf).map(StoredFile::sha256).toList())
        : Optional.empty();
  }

  static Stream<JournalRecord.PutNote> notesIn(List<CopyRow> rows) {
    return rows.stream()
        .filter(row -> row.key() == NOTES_KEY)
        .flatMap(row -> decode(row, JournalRecord.class).stream())
        .map(JournalRecord.PutNote.class::cast);
  }

  /**
   * Reads the jobs in rows that have all of each key. The consumer hears of those that cannot be
   * read.
   */
  static List<CopiedJob> jobsIn(List<CopyRow> rows, LongConsumer unreadable) {
    Map<Long, Map<String, CopyRow>> byKey = new TreeMap<>();
    rows.forEach(
        row -> byKey.computeIfAbsent(row.key(), first -> new HashMap<>()).put(row.part(), row));
    List<CopiedJob> jobs = new ArrayList<>();
    byKey.forEach(
        (key, parts) -> {
          // Without that part they are notes, or what followed a job that its home's disk refused.
          if (parts.containsKey(JOB)) {
            decode(parts.get(JOB), JobRecord.class)
                .flatMap(
                    job ->
                        parts.containsKey(HISTORY)
                            ? decode(parts.get(HISTORY), JobHistory.class).map(job::with)
                            : Optional.of(job))
                .ifPresentOrElse(
                    job ->
                        jobs.add(
                            new CopiedJob(
                                job, decode(parts.get(STARTED), RunId.class).orElse(null))),
                    () -> unreadable.accept(key));
          }
        });
    return jobs;
  }

  private static <T> Optional<T> decode(@Nullable CopyRow row, Class<T> type) {
    return Optional.ofNullable(row)
        .map(CopyRow::value)
        .flatMap(value -> Codec.tryDecode(value, type));
  }
}
