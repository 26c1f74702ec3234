package dev.edgewise.node.core.copies;

import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a home journals of its hold on its jobs.
 *
 * @param firstEpoch the lowest epoch of the runs that no takeover covers
 * @param epoch that of new runs. It rises at a restart, and when the home falls into doubt, so that
 *     a takeover of the jobs from before leaves the new ones alone.
 * @param terms those under which a majority could still let a standby take over
 * @param parkedUpTo while the home is in doubt, the highest key that a successor could have
 * @param handedIn the number of the latest copy whose takeover the home has dealt with
 */
record Tenure(
    long firstEpoch, long epoch, List<Term> terms, @Nullable Long parkedUpTo, long handedIn) {
  static final Topic<Tenure> TOPIC = new Topic<>("tenure", Tenure.class);

  static Tenure first(Member home) {
    return new Tenure(home.firstEpoch(), home.firstEpoch(), List.of(), null, 0);
  }

  JournalRecord note() {
    return TOPIC.put("home", this);
  }

  boolean isInDoubt() {
    return parkedUpTo != null;
  }

  /** Returns whether the home has dispatched the run itself, since it last lost its jobs. */
  boolean dispatched(RunId run) {
    return run.epoch() >= firstEpoch && run.epoch() <= epoch;
  }

  Tenure withTerms(List<Term> open) {
    return new Tenure(firstEpoch, epoch, open, parkedUpTo, handedIn);
  }

  Tenure parked(long highestKey) {
    return new Tenure(firstEpoch, epoch + 1, terms, highestKey, handedIn);
  }

  Tenure inEpochAfter(long used) {
    return new Tenure(firstEpoch, used + 1, terms, parkedUpTo, handedIn);
  }

  Tenure resumed() {
    return new Tenure(firstEpoch, epoch, terms, null, handedIn);
  }

  Tenure after(Takeover takeover) {
    long first = Math.max(firstEpoch, takeover.lastEpoch() + 1);
    return new Tenure(
        first, Math.max(epoch, first), terms, parkedUpTo, Math.max(handedIn, takeover.copy()));
  }
}
