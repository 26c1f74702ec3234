package dev.edgewise.node.core.drain;

import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.Optional;

/** The rule by which a journal takes the finished jobs of a node that is leaving. */
public final class Adoption {
  /** The jobs in a journal, within one transaction. */
  public interface Table<E extends Exception> {
    Optional<JobRecord> find(String tenant, String id) throws E;

    /** Adds a finished job under its own key, or the nearest free one below. */
    void insert(JobRecord job) throws E;

    void update(long key, JobHistory history) throws E;
  }

  private Adoption() {}

  public static <E extends Exception> void apply(JournalRecord.AdoptJobs record, Table<E> table)
      throws E {
    for (JobRecord offered : record.jobs()) {
      insert(record.from(), offered.arrivingFrom(record.from()), table);
    }
  }

  private static <E extends Exception> void insert(String from, JobRecord job, Table<E> table)
      throws E {
    Optional<JobRecord> namesake = table.find(job.tenant(), job.id());
    if (namesake.isEmpty() || job.returnsTo(namesake.get())) {
      table.insert(job);
    } else if (!namesake.get().isSameJobAs(job)) {
      insert(from, job.renamedFor(from), table);
    } else if (job.isLaterThan(namesake.get())) {
      // A restart cut its first hand-over short, and left a copy here.
      table.update(namesake.get().key(), job.history());
    }
  }
}
