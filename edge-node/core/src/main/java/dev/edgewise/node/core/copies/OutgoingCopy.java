package dev.edgewise.node.core.copies;

import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One copy of this home's journal at one standby. It sends what the journal holds page by page,
 * between the changes that go on meanwhile.
 */
final class OutgoingCopy {
  private static final long PAGE_BYTES = 256 << 10;

  /** Small, so that jobs' messages do not wait long behind one on a slow link. */
  private static final long FAR_PAGE_BYTES = 32 << 10;

  final Member standby;
  final long number;

  /** Whether the standby is in this site, so that writes wait for it once it has caught up. */
  final boolean isNear;

  final boolean hasDuties;
  final CopyStream stream;

  /** The latest that the standby has confirmed. Null until the copy is complete. */
  @Nullable Term term;

  /** Whether a later one is on its way. */
  boolean isChangingTerm;

  private final NodeStore disk;
  private final CopyFormat format;
  private final Predicate<RunId> started;
  private final Runnable allSent;
  private boolean isSent;

  /**
   * What a copy is made from.
   *
   * @param dispatched holds for the runs whose starts the standby must know of, if they start here
   * @param started holds for the runs that may have started here
   * @param allSent hears when the standby has all that the journal held
   */
  record Source(
      CopiedJournal journal,
      Set<String> dutyTopics,
      Predicate<RunId> dispatched,
      Predicate<RunId> started,
      Runnable allSent) {}

  OutgoingCopy(Source source, Member standby, long number, boolean isNear, CopyStream stream) {
    this.standby = standby;
    this.number = number;
    this.isNear = isNear;
    this.stream = stream;
    hasDuties = !source.dutyTopics().isEmpty();
    disk = source.journal().disk();
    started = source.dispatched().and(source.started());
    allSent = source.allSent();
    Predicate<String> topics =
        topic -> CopiedJournal.belongsWithJobs(topic) || source.dutyTopics().contains(topic);
    format = new CopyFormat(topics);
    source.journal().follow(new CopiedJournal.Target(stream, format, topics, source.dispatched()));
    // Nothing is read until the standby has agreed, and the writes that it will not be sent are
    // done.
    stream.add(Change.NONE, null, () -> disk.afterWrites(() -> disk.notes(read(this::sendNotes))));
  }

  /** Returns whether only its term is missing to make it complete. */
  boolean isReady() {
    return isSent && stream.hasCaughtUp();
  }

  private void sendNotes(Notes notes) {
    stream.add(
        format.of(new JournalRecord.Together(List.copyOf(notes.all()))),
        null,
        () -> sendJobsAfter(Long.MIN_VALUE));
  }

  // A page joins the stream when it is read, and a change when it is written. So the later wins.
  private void sendJobsAfter(long key) {
    disk.jobsAfter(
        key,
        isNear ? PAGE_BYTES : FAR_PAGE_BYTES,
        read(
            jobs -> {
              if (jobs.isEmpty()) {
                isSent = true;
                allSent.run();
              } else {
                stream.add(
                    format.ofJobs(jobs, started),
                    null,
                    () -> sendJobsAfter(jobs.get(jobs.size() - 1).key()));
              }
            }));
  }

  private <T> Reply<T> read(Consumer<T> step) {
    return Reply.of(step, refusal -> stream.close(String.valueOf(refusal.getMessage())));
  }
}
