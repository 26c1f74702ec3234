package dev.edgewise.node.core.duty;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.JournalRecord;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;

/**
 * One stretch of time for which a node is the coordinator. Duties act only from timers and from the
 * journal's callbacks, so holding those back holds the duties, and dropping them ends them.
 */
public final class DutyPeriod {
  private final Loop nodeLoop;
  private final Journal nodeJournal;
  private final DutyNotes notes;
  private final Loop loop = new HeldLoop();
  private final Journal journal = new HeldJournal();

  /** It cannot grow for long, since a task that waits here sets no further timer. */
  private final Queue<Runnable> held = new ArrayDeque<>();

  private boolean inDoubt;
  private boolean over;

  DutyPeriod(Loop loop, Journal journal, DutyNotes notes, boolean inDoubt) {
    this.nodeLoop = loop;
    this.nodeJournal = journal;
    this.notes = notes;
    this.inDoubt = inDoubt;
  }

  public Loop loop() {
    return loop;
  }

  public Journal journal() {
    return journal;
  }

  /** Returns false while the node is in doubt, and once the period is over. */
  public boolean mayAct() {
    return !inDoubt && !over;
  }

  void inDoubt(boolean doubt) {
    inDoubt = doubt;
    nodeLoop.later(this::runHeld);
  }

  void end() {
    over = true;
    held.clear();
  }

  private void run(Runnable task) {
    if (!over) {
      held.add(task);
      runHeld();
    }
  }

  private void runHeld() {
    while (mayAct() && !held.isEmpty()) {
      held.remove().run();
    }
  }

  private final class HeldAlarm implements Loop.Alarm {
    private final Loop.Alarm timer;
    private boolean cancelled;

    HeldAlarm(long delayMicros, Runnable task) {
      Runnable unlessCancelled =
          () -> {
            if (!cancelled) {
              task.run();
            }
          };
      timer = nodeLoop.after(delayMicros, () -> run(unlessCancelled));
    }

    @Override
    public void cancel() {
      cancelled = true;
      timer.cancel();
    }
  }

  private final class HeldLoop implements Loop {
    @Override
    public long nowMicros() {
      return nodeLoop.nowMicros();
    }

    @Override
    public Instant wallTime() {
      return nodeLoop.wallTime();
    }

    @Override
    public void later(Runnable task) {
      nodeLoop.later(() -> run(task));
    }

    @Override
    public Alarm after(long delayMicros, Runnable task) {
      return new HeldAlarm(delayMicros, task);
    }
  }

  private final class HeldJournal implements Journal {
    @Override
    public void append(JournalRecord record, Runnable durable) {
      if (!over) {
        nodeJournal.append(notes.apply(record), () -> run(durable));
      }
    }

    @Override
    public void appendLazily(JournalRecord record) {
      if (!over) {
        nodeJournal.appendLazily(notes.apply(record));
      }
    }

    // A refusal would leave the notes in memory ahead of the journal, so this waits for the disk.
    @Override
    public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
      append(record, () -> durable.ok(true));
    }

    @Override
    public void afterWrites(Runnable durable) {
      nodeJournal.afterWrites(() -> run(durable));
    }

    @Override
    public Optional<String> failure() {
      return nodeJournal.failure();
    }
  }
}
