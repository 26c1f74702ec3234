package dev.edgewise.node.core.copies;

import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** This home's present {@link Tenure}, and the takeovers that have cut into it. */
final class Ownership {
  private final Member home;
  private final Journal journal;
  private final RunOwners owners;
  private Tenure tenure;

  Ownership(Member home, Journal journal, RunOwners owners) {
    this.home = home;
    this.journal = journal;
    this.owners = owners;
    this.tenure = Tenure.first(home);
  }

  void recover(Notes notes) {
    notes.under(Tenure.TOPIC).forEach(saved -> tenure = saved);
  }

  Tenure tenure() {
    return tenure;
  }

  /** Puts the tenure in force, and journals it. */
  void save(Tenure next) {
    journal.append(change(next), () -> {});
  }

  /** Puts the tenure in force, and returns the record that the caller must journal. */
  JournalRecord change(Tenure next) {
    tenure = next;
    return next.note();
  }

  /** Returns the known takeovers of this home, with the journal that it has now. */
  Stream<Takeover> takeovers() {
    return owners.of(home.name()).stream().filter(takeover -> takeover.home().equals(home));
  }

  /** Returns the oldest of them whose jobs this home has neither handed in nor taken back. */
  Optional<Takeover> pendingTakeover() {
    return takeovers()
        .filter(takeover -> takeover.copy() > tenure.handedIn())
        .min(Comparator.comparingLong(Takeover::copy));
  }
}
