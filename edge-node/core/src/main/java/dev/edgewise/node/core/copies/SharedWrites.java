package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The writes that are durable only once both a home and its standby have them, in their order. */
final class SharedWrites {
  /* The order of the two disks is what lets a home that is in doubt trust its own.
   *
   * A new job goes to the home's disk first. So the standby has no job whose id the home could give
   * out again. A change goes to the standby first. So the home's disk has no ending that a successor
   * could decide differently, and whatever it shows may be shown. */

  /** Which disk goes first. */
  enum Order {
    HOME_FIRST,
    STANDBY_FIRST,
    AT_ONCE
  }

  /** One write. */
  static final class Write {
    private final Order order;
    private final @Nullable JournalRecord record;
    private Runnable durable;
    private @Nullable Change change;
    private @Nullable Term term;
    private boolean copied;
    private boolean written;

    /** A write with no record only waits for those before it. */
    Write(Order order, @Nullable JournalRecord record, Runnable durable) {
      this.order = order;
      this.record = record;
      this.durable = durable;
    }
  }

  private final Journal disk;
  private final CopyStream stream;
  private final Deque<Write> unsent = new ArrayDeque<>();

  // Bounded as the journal's own queue is, and for seconds only: a slow standby is dropped.
  private final Deque<Write> unfinished = new ArrayDeque<>();

  private boolean closed;

  SharedWrites(Journal disk, CopyStream stream) {
    this.disk = disk;
    this.stream = stream;
  }

  boolean isEmpty() {
    return unfinished.isEmpty();
  }

  /** Returns the records that go to the home's disk only once the standby has them. */
  Stream<JournalRecord> heldBack() {
    return unfinished.stream()
        .filter(write -> write.order == Order.STANDBY_FIRST && !write.copied)
        .flatMap(write -> Stream.ofNullable(write.record));
  }

  /**
   * Takes its place in the order. The caller writes it to the home's disk, unless the standby goes
   * first.
   */
  Write add(Order order, @Nullable JournalRecord record, Runnable durable) {
    Write write = new Write(order, record, durable);
    unsent.add(write);
    unfinished.add(write);
    return write;
  }

  /** Lets the write go to the standby, once those before it have. */
  void release(Write write, Change change, @Nullable Term term) {
    write.change = change;
    write.term = term;
    while (!unsent.isEmpty() && unsent.element().change != null) {
      Write next = unsent.remove();
      stream.add(requireNonNull(next.change), next.term, () -> copied(next));
    }
  }

  /** Hears that the home's disk has it. */
  void written(Write write) {
    write.written = true;
    finish();
  }

  /** Hears that the home's disk has refused it. */
  void refused(Write write) {
    write.durable = () -> {};
    release(write, Change.NONE, null);
    written(write);
  }

  /**
   * Waits for the standby no longer. Of the writes that it has not confirmed, those for which the
   * predicate holds are never called back, and not written if it was to go first.
   */
  void close(Predicate<JournalRecord> dropped) {
    closed = true;
    unsent.clear();
    for (Write write : unfinished) {
      if (!write.copied
          && write.order != Order.HOME_FIRST
          && write.record != null
          && dropped.test(write.record)) {
        write.durable = () -> {};
        write.copied = true;
        write.written = true;
      } else if (!write.copied) {
        writeIfDue(write);
      }
    }
    // Not from here, as the caller may be halfway through a step.
    disk.afterWrites(this::finish);
  }

  private void copied(Write write) {
    if (!closed) {
      writeIfDue(write);
      finish();
    }
  }

  private void writeIfDue(Write write) {
    write.copied = true;
    if (write.order == Order.STANDBY_FIRST && write.record == null) {
      disk.afterWrites(() -> written(write));
    } else if (write.order == Order.STANDBY_FIRST) {
      disk.append(requireNonNull(write.record), () -> written(write));
    }
  }

  private void finish() {
    while (!unfinished.isEmpty() && unfinished.element().copied && unfinished.element().written) {
      unfinished.remove().durable.run();
    }
  }
}
