package dev.edgewise.algorithms.hived;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for devices for all of a gang's members or none. Each member runs within one node.
 *
 * @param id unique among the gangs that hold or await devices
 * @param priority 0 to 1,000 within the tenant's cells, or {@link #OPPORTUNISTIC} on any idle
 *     device
 * @param members how many devices each needs
 * @param deviceType null for any
 * @param pinnedId the pinned cell to run in; null for the tenant's other cells
 */
public record GangRequest(
    String id,
    String tenant,
    int priority,
    List<Integer> members,
    @Nullable String deviceType,
    @Nullable String pinnedId) {
  public static final int OPPORTUNISTIC = -1;
  private static final int MAX_PRIORITY = 1_000;

  public GangRequest {
    members = List.copyOf(members);
    if (priority < OPPORTUNISTIC || priority > MAX_PRIORITY) {
      throw new IllegalArgumentException(
          "priority must be 0 to %d, or -1 for opportunistic, not %d"
              .formatted(MAX_PRIORITY, priority));
    }
    if (members.isEmpty() || Collections.min(members) < 1) {
      throw new IllegalArgumentException("a gang needs a member, and each member a device");
    }
    if (members.stream().mapToLong(each -> each).sum() > Layout.MAX_DEVICES) {
      throw new IllegalArgumentException(
          "a gang may have " + Layout.MAX_DEVICES + " devices at most");
    }
  }

  /** Asks for any type of device, outside pinned cells. */
  public GangRequest(String id, String tenant, int priority, List<Integer> members) {
    this(id, tenant, priority, members, null, null);
  }

  boolean guaranteed() {
    return priority != OPPORTUNISTIC;
  }

  public int devices() {
    return members.stream().mapToInt(each -> each).sum();
  }

  GangRequest demoted() {
    return new GangRequest(id, tenant, OPPORTUNISTIC, members, deviceType, null);
  }
}
