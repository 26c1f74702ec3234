package dev.edgewise.node.core.port;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.Map;

/** Rents machines for the gangs that require a tier's type. Calls come on the node's loop. */
public interface GangMachines {
  /** Returns the most machines that the gang could be given; none if it names no tier's type. */
  List<NodeProfile> rentable(JobSpec gang);

  /**
   * Starts the machines that waiting gangs lack, and keeps theirs from being released for a few
   * seconds. Call it once a second, with the oldest gang first.
   *
   * @return why those that lack machines wait, to follow "it is waiting"
   */
  Map<RunId, String> rentFor(List<Assignment> gangs);

  /**
   * Keeps a node for a few seconds, if it is rented: a worker that ended early has its log there.
   */
  void keep(String node);
}
