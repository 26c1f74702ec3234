package dev.edgewise.node.core.cloud;

import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns a dead coordinator's notes on the cloud into its successor's. */
final class CloudInheritance {
  private CloudInheritance() {}

  /**
   * Machines keep their leases. Tasks are ended, since their homes wait for word from the node that
   * they gave them to. What an earlier period of duty of this node left behind is released.
   */
  static Notes adopt(Notes inherited, Notes own, Uptime uptime, Duration silence) {
    List<JournalRecord.PutNote> notes = new ArrayList<>();
    Optional<BillingClock.Reading> clock =
        inherited.under(BillingClock.TOPIC).stream()
            .findAny()
            .map(last -> last.movedTo(uptime, silence));
    Instant now = clock.map(BillingClock.Reading::time).orElse(Instant.EPOCH);
    own.all().stream()
        .filter(note -> note.topic().equals(Budgets.TOPIC.name()))
        .forEach(notes::add);
    for (CloudMachine.Saved machine : own.under(CloudMachines.TOPIC)) {
      notes.add(CloudMachines.TOPIC.put(machine.name(), machine.abandonedAt(now)));
    }
    for (CloudTask.Saved task : own.under(CloudTask.TOPIC)) {
      notes.add(CloudTask.TOPIC.put(task.id(), task.abandoned(task.lease().endedAt(now))));
    }
    notes.addAll(inherited.all());
    for (CloudTask.Saved task : inherited.under(CloudTask.TOPIC)) {
      notes.add(CloudTask.TOPIC.put(task.id(), task.abandoned(task.lease())));
    }
    clock.ifPresent(
        reading -> notes.add(BillingClock.TOPIC.put(BillingClock.TOPIC.name(), reading)));
    return new Notes(List.copyOf(notes));
  }
}
