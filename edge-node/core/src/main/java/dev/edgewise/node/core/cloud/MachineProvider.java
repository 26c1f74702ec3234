package dev.edgewise.node.core.cloud;

import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.model.node.Rental;
import java.util.Map;

/**
 * Starts and stops cloud machines, and has them on the fleet's roster meanwhile. No call blocks,
 * and replies come on the node's loop.
 */
public interface MachineProvider {
  /** What the operator's commands are told of a machine. */
  record Machine(String name, String tenant, CloudConfig.Tier tier, CloudConfig.Type type) {}

  /** Starts a machine, with an invitation that only a node of its name can use. */
  void up(Machine machine, MachineLease lease, Reply<Boolean> done);

  /** Stops a machine, also one that never started or has stopped already. */
  void down(Machine machine, Reply<Boolean> done);

  void extend(String machine, MachineLease lease, Reply<Boolean> done);

  /** Takes a machine off the roster. */
  void revoke(String machine, Reply<Boolean> done);

  /** Returns the machines that are on the roster, with their terms. */
  Map<String, Rental> members();
}
