package dev.edgewise.algorithms.spin;

import java.util.List;

/**
 * Why a gang has not started.
 *
 * @param gangs the others that it waits for, as each reason describes
 */
public record Wait(Reason reason, List<String> gangs) {
  public enum Reason {
    /** None of its placements is free. The gangs run on the one where it would end first. */
    DEVICES_BUSY,
    /** Devices are reserved for it. The gangs still run on them. */
    HOLDS_RESERVATION,
    /** It fits only on devices that are reserved for the gang named. */
    RESERVED_FOR_ANOTHER,
    /** It fits, but the plan has a better placement for it. */
    AWAITS_BETTER_PLACEMENT,
    /** It fits, but may not pass or delay the gang named. */
    BEHIND_ANOTHER,
    /** It fits, but its batch has not been planned yet. */
    AWAITS_BATCH
  }

  static Wait because(Reason reason, String... gangs) {
    return new Wait(reason, List.of(gangs));
  }
}
