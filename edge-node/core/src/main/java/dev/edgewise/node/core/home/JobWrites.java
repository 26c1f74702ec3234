package dev.edgewise.node.core.home;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.event.HomeEvents;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Journals what a home decides of its jobs, and shows each change to users once it is durable. */
final class JobWrites {
  private final JobStore store;
  private final OpenJobs jobs;
  private final HomeEvents events;
  private long changes;

  JobWrites(JobStore store, OpenJobs jobs, HomeEvents events) {
    this.store = store;
    this.jobs = jobs;
    this.events = events;
  }

  long changes() {
    return changes;
  }

  void countFrom(long first) {
    changes = first;
  }

  /** Journals a new job, unless the disk refuses it. */
  void add(OpenJob job, PlacementDecision decision, Reply<Job> durable) {
    JobRecord record = job.decided();
    store.tryAppend(
        new JournalRecord.AddJob(record, decision),
        durable.mapping(
            written -> {
              madeDurable(job, record);
              return job.toJob();
            }));
  }

  /** Journals new jobs that have not been placed, with some other records: all of them or none. */
  void addAll(List<OpenJob> added, List<JournalRecord> along, Reply<List<Job>> durable) {
    List<JournalRecord> records = new ArrayList<>(along);
    added.forEach(
        job -> records.add(new JournalRecord.AddJob(job.decided(), PlacementDecision.UNKNOWN)));
    store.tryAppend(
        new JournalRecord.Together(records),
        durable.mapping(
            written -> {
              added.forEach(job -> madeDurable(job, job.decided()));
              return added.stream().map(OpenJob::toJob).toList();
            }));
  }

  /** Journals a task, which was promised with its array and so cannot be refused. */
  void addTask(
      OpenJob task, PlacementDecision decision, List<JournalRecord> along, Runnable durable) {
    append(
        task,
        JournalRecord.with(new JournalRecord.AddJob(task.decided(), decision), along),
        durable);
  }

  /** Without a decision, the earlier one stays. */
  void update(OpenJob job, @Nullable PlacementDecision decision, Runnable durable) {
    append(job, updateOf(job, decision), durable);
  }

  void end(OpenJob job, List<JournalRecord> along, Runnable durable) {
    append(job, JournalRecord.with(updateOf(job, null), along), durable);
  }

  /** Shows a change that needs no write. */
  void show(OpenJob job) {
    changes++;
    job.publishTo(events);
    // Nothing is written of an array when its first task starts, or a brief one ends.
    if (job.isAccepted() && job.state() != JobState.QUEUED && job.state() != JobState.CANCELLED) {
      job.decided()
          .array()
          .flatMap(id -> jobs.accepted(job.decided().tenant(), id))
          .filter(OpenJob::wasPublishedAsQueued)
          .ifPresent(array -> array.publishTo(events));
    }
  }

  private static JournalRecord updateOf(OpenJob job, @Nullable PlacementDecision decision) {
    return new JournalRecord.UpdateJob(job.decided().key(), job.decided().history(), decision);
  }

  private void append(OpenJob job, JournalRecord change, Runnable durable) {
    JobRecord record = job.decided();
    job.writeBegan();
    store.append(
        change,
        () -> {
          job.writeEnded();
          // If its first write was refused, the job does not exist and later writes mean nothing.
          if (job.isAccepted()) {
            madeDurable(job, record);
            durable.run();
          }
        });
  }

  private void madeDurable(OpenJob job, JobRecord record) {
    job.madeDurable(record);
    show(job);
  }
}
