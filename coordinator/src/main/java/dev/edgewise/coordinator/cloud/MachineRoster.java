package dev.edgewise.coordinator.cloud;

import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Set;

/** How cloud machines enter and leave the fleet's roster. */
public interface MachineRoster {
  /** Returns an invitation that only a machine of this name can use. */
  Future<String> invite(String machine, Roster.Lease lease, Duration validFor);

  Future<?> extend(String machine, Roster.Lease lease);

  Future<?> dismiss(String machine);

  /** Returns the members that are cloud machines. */
  Set<String> enlisted();
}
