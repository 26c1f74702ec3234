package dev.edgewise.node.drivers;

import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A variable that every process of a job inherits. It finds those that left the job's group or
 * outlived their node and, unlike a saved pid, never points at an unrelated process.
 */
final class RunMarker {
  static final String VARIABLE = "EDGEWISE_RUN";

  private static final Logger LOG = LoggerFactory.getLogger(RunMarker.class);

  private RunMarker() {}

  static String value(String storeId, RunId run) {
    return storeId + "/" + run;
  }

  static void killAllOfStore(String storeId) {
    int groups = killAll("\0" + VARIABLE + "=" + storeId + "/");
    if (groups > 0) {
      LOG.info("Ended {} process groups that this node left behind when it last stopped", groups);
    }
  }

  static void killAllOfRun(String storeId, RunId run) {
    killAll("\0" + VARIABLE + "=" + value(storeId, run) + "\0");
  }

  private static int killAll(String marker) {
    Set<Long> groups = new HashSet<>();
    if (!ProcessTable.await(() -> !killOnce(marker, groups), Duration.ZERO)) {
      LOG.warn("Some of the process groups {} outlived SIGKILL", groups);
    }
    return groups.size();
  }

  // Whole groups, which also takes in members that have cleared their environment.
  private static boolean killOnce(String marker, Set<Long> groups) {
    List<ProcessTable.Row> living = ProcessTable.living();
    long self = ProcessHandle.current().pid();
    for (ProcessTable.Row process : living) {
      if (process.pid() != self && process.group() > 1 && process.environment().contains(marker)) {
        groups.add(process.group());
        Signals.toGroup(process.group(), Signals.KILL);
      }
    }
    return living.stream().anyMatch(process -> groups.contains(process.group()));
  }
}
