package dev.edgewise.node.core.worker;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.RunId;
import java.util.HashSet;
import java.util.Set;

/** Journals a worker's runs, apart from the calls that have waived that. */
final class RunJournal {
  private final Loop loop;
  private final Journal journal;
  private final Set<RunId> waived = new HashSet<>();

  RunJournal(Loop loop, Journal journal) {
    this.loop = loop;
    this.journal = journal;
  }

  void starting(Attempt attempt, Runnable durable) {
    if (isWaived(attempt)) {
      loop.later(durable);
    } else {
      journal.append(new JournalRecord.PutRun(attempt.run, null), durable);
    }
  }

  // The home is told at once either way. This copy matters only if that fails and the node dies
  // too.
  void ended(Attempt attempt, AttemptOutcome outcome) {
    if (isWaived(attempt)) {
      return;
    }
    JournalRecord record = new JournalRecord.PutRun(attempt.run, outcome);
    if (outcome.runTime() != null && Durations.toMicros(outcome.runTime()) < Attempt.BRIEF_MICROS) {
      journal.appendLazily(record);
    } else {
      journal.append(record, () -> {});
    }
  }

  void erase(RunId run) {
    if (!waived.remove(run)) {
      journal.appendLazily(new JournalRecord.EraseRun(run));
    }
  }

  private boolean isWaived(Attempt attempt) {
    boolean waives = Journalling.isWaived(attempt.spec);
    if (waives) {
      waived.add(attempt.run);
    }
    return waives;
  }
}
