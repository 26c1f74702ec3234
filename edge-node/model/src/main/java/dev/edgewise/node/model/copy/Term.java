package dev.edgewise.node.model.copy;

import dev.edgewise.node.model.peer.Member;
import java.util.List;
import java.util.stream.Stream;

/**
 * The terms on which a standby holds a complete copy of a home's jobs.
 *
 * @param number rises with each term of the home
 * @param copy the copy's number. It has a new term whenever its witnesses change.
 * @param firstEpoch with the last, the epochs of the runs that a takeover would cover
 * @param witnesses the other voters. With none, only an operator can order a takeover.
 */
public record Term(
    long number,
    long copy,
    Member home,
    Member standby,
    long firstEpoch,
    long lastEpoch,
    List<Member> witnesses) {
  /**
   * Returns whether a majority could let the standby take over, so that the home needs one to drop
   * it.
   */
  public boolean hasWitnesses() {
    return !witnesses.isEmpty();
  }

  public List<Member> voters() {
    return Stream.concat(Stream.of(home, standby), witnesses.stream()).toList();
  }
}
