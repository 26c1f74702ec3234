package dev.edgewise.node.model.peer;

import dev.edgewise.node.model.run.RunId;
import java.util.Comparator;

/**
 * Says who now owns the jobs that a home had, and the runs that it had dispatched in some epochs.
 *
 * @param copy the number of the copy that was taken over
 * @param lastKey the highest key of a job in that copy
 * @param generation rises each time that these runs pass on, and the highest has the say
 * @param stale whether the home may have gone on past the copy, so that nothing proves that a job
 *     has not started
 * @param homeReturned whether a node of the home's name has been seen since
 */
public record Takeover(
    Member home,
    long firstEpoch,
    long lastEpoch,
    long copy,
    long lastKey,
    Member owner,
    int generation,
    boolean stale,
    boolean homeReturned) {
  /**
   * Orders takeovers of the same runs. Operators on two sides of a cut may each have ordered one.
   */
  public static final Comparator<Takeover> PRECEDENCE =
      Comparator.comparingInt(Takeover::generation)
          .thenComparingLong(Takeover::copy)
          .thenComparingLong(takeover -> takeover.owner().origin());

  /** Names the copy that was taken over, whoever has its jobs now. */
  public String name() {
    return home.name() + "/" + home.origin() + "/" + copy;
  }

  public boolean covers(RunId run) {
    return run.epoch() >= firstEpoch && run.epoch() <= lastEpoch && run.home().equals(home.name());
  }

  /** Returns it as it stands once its owner has been taken over too. */
  public Takeover passedTo(Member next, boolean fromStaleCopy) {
    return new Takeover(
        home,
        firstEpoch,
        lastEpoch,
        copy,
        lastKey,
        next,
        generation + 1,
        stale || fromStaleCopy,
        homeReturned);
  }

  /**
   * Returns it with its home as the owner again, above any successor of the owner that was lost.
   */
  public Takeover takenBack(long highestKey) {
    return new Takeover(
        home, firstEpoch, lastEpoch, copy, highestKey, home, generation + 2, true, true);
  }

  public Takeover afterReturn() {
    return new Takeover(home, firstEpoch, lastEpoch, copy, lastKey, owner, generation, stale, true);
  }
}
