package dev.edgewise.node.core.duty;

import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * Something that only the coordinator does, and whose state is notes. All calls are on the loop.
 */
public interface Duty {
  /** Takes up the notes, as after a restart. It must use only the period's loop and journal. */
  void begin(DutyPeriod period, Notes notes);

  /** The period is over, so none of its timers fires any more, and nothing is written. */
  void end();

  /** Returns the few of its notes that a successor cannot do without. */
  default Stream<JournalRecord.PutNote> essentials(Notes notes) {
    return Stream.empty();
  }

  /**
   * Returns a predecessor's notes as this node should have them. Of two with one name, the later
   * counts.
   *
   * @param own what is left of an earlier period of duty here
   * @param silence for how long the predecessor has surely not been heard from
   */
  default Notes adopt(Notes inherited, Notes own, Duration silence) {
    return inherited;
  }
}
