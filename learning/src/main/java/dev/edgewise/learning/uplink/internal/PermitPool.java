package dev.edgewise.learning.uplink.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The owner's part in a slot: it deals the permits that groups have staked to the largest
 * advantages among them. Times are on one monotonic clock, in the unit of the term.
 */
public final class PermitPool {
  /*
   * The pool has no permits of its own, and deals each stake once, within its slot. So the cap rests
   * on the leases alone: a stake or a share that is lost or late wastes permits, and cannot make any.
   * A stake must be addressed to one life of the owner, or its successor would deal a copy again.
   */

  private static final int MAX_GROUPS = 1_024;

  private final long term;
  private final Timers timers;
  private final Map<Long, Group> groups = new LinkedHashMap<>();

  private static final class Group {
    Stake stake;
    Consumer<Share> answer;
    long heardAt;
    boolean waiting;
    Runnable cancelTimer = () -> {};
    int won;

    Group(Stake stake, Consumer<Share> answer) {
      this.stake = stake;
      this.answer = answer;
    }

    /** Returns the advantage of its best pico without a permit; negative if it has none. */
    double nextAdvantage() {
      return won < stake.advantages().size() ? stake.advantages().get(won) : -1;
    }
  }

  public PermitPool(long term, Timers timers) {
    this.term = term;
    this.timers = timers;
  }

  /** Takes stakes in any order, and with repeats. The answer may come from inside this call. */
  public void hear(Stake stake, Consumer<Share> answer, long now) {
    groups.values().removeIf(silent -> !silent.waiting && now - silent.heardAt > term);
    Group group = groups.get(stake.group());
    if (group == null ? groups.size() == MAX_GROUPS : stake.sequence() <= group.stake.sequence()) {
      return;
    }
    if (group == null) {
      group = new Group(stake, answer);
      groups.put(stake.group(), group);
    } else if (group.waiting) {
      deal(group.stake.slot());
    }
    long slotBefore = group.stake.slot();
    group.stake = stake;
    group.answer = answer;
    group.heardAt = now;
    group.waiting = !stake.isProbe();
    if (stake.isProbe()) {
      answer(group, Allotment.NONE);
    }
    if (!expectsMore(slotBefore, stake.slot())) {
      deal(stake.slot());
    } else if (group.waiting) {
      group.cancelTimer = timers.after(stake.patience(), () -> deal(stake.slot()));
    }
  }

  /** A group that is silent, or counts its slots differently, is waited for once at most. */
  private boolean expectsMore(long slotBefore, long slot) {
    for (Group other : groups.values()) {
      if (!other.stake.isProbe() && other.stake.slot() >= slotBefore && other.stake.slot() < slot) {
        return true;
      }
    }
    return false;
  }

  private void deal(long slot) {
    List<Group> present = new ArrayList<>();
    int permits = 0;
    for (Group group : groups.values()) {
      if (group.waiting && group.stake.slot() == slot) {
        group.waiting = false;
        group.cancelTimer.run();
        group.won = 0;
        permits += group.stake.permits();
        present.add(group);
      }
    }
    if (present.isEmpty()) {
      return;
    }
    double lowestIn = Double.POSITIVE_INFINITY;
    Group best = best(present);
    for (; permits > 0 && best.nextAdvantage() >= 0; permits--) {
      lowestIn = best.nextAdvantage();
      best.won++;
      best = best(present);
    }
    double highestOut = Math.max(0, best.nextAdvantage());
    for (Group group : present) {
      answer(group, new Allotment(group.won, lowestIn, highestOut));
    }
  }

  private static Group best(List<Group> present) {
    return Collections.max(present, Comparator.comparingDouble(Group::nextAdvantage));
  }

  private void answer(Group group, Allotment allotment) {
    group.answer.accept(
        new Share(group.stake.group(), group.stake.sequence(), allotment, groups.size() > 1));
  }
}
