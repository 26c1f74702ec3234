package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantUsage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Limits the files that released jobs have gained from directories. A job was admitted with one
 * input for each, so the limits on the queue do not count them. No tenant can take all the room.
 */
final class ResolvedFiles {
  /** About 50 MB of heap. */
  private static final int MAX_FILES = 20 * FileNames.MAX_FILES;

  private static final long LOOK_MICROS = 200_000;

  private final Loop loop;
  private final Consumer<OpenJob> tryAgain;
  private final TenantUsage files = new TenantUsage(new QueueLimit(Integer.MAX_VALUE, MAX_FILES));
  private final Map<OpenJob, Integer> admitted = new HashMap<>();

  /** Each tenant's jobs take their turns in order. */
  private final Map<String, Map<OpenJob, Integer>> waiting = new LinkedHashMap<>();

  private boolean looking;

  ResolvedFiles(Loop loop, Consumer<OpenJob> tryAgain) {
    this.loop = loop;
    this.tryAgain = tryAgain;
  }

  /** Returns whether a job may gain that many files now. If not, it is told when its turn comes. */
  boolean admit(OpenJob job, int gained) {
    // One that is over the limit of a job is about to be cancelled.
    if (gained <= 0 || gained > FileNames.MAX_FILES || admitted.containsKey(job)) {
      return true;
    }
    String tenant = job.decided().tenant();
    boolean fits = !waiting.containsKey(tenant) && take(job, gained);
    if (!fits) {
      waiting.computeIfAbsent(tenant, first -> new LinkedHashMap<>()).put(job, gained);
    }
    if (!looking) {
      looking = true;
      loop.after(LOOK_MICROS, this::look);
    }
    return fits;
  }

  private boolean take(OpenJob job, int gained) {
    String tenant = job.decided().tenant();
    boolean fits = files.hasRoom(tenant, gained);
    if (fits) {
      admitted.put(job, gained);
      files.add(tenant, gained);
    }
    return fits;
  }

  private void look() {
    for (OpenJob job : admitted.keySet().stream().filter(ResolvedFiles::isOver).toList()) {
      files.remove(job.decided().tenant(), requireNonNull(admitted.remove(job)));
    }
    waiting.values().forEach(this::admitFrom);
    waiting.values().removeIf(Map::isEmpty);
    looking = !admitted.isEmpty();
    if (looking) {
      loop.after(LOOK_MICROS, this::look);
    }
  }

  private void admitFrom(Map<OpenJob, Integer> ofOneTenant) {
    for (var line = ofOneTenant.entrySet().iterator(); line.hasNext(); line.remove()) {
      Map.Entry<OpenJob, Integer> next = line.next();
      OpenJob job = next.getKey();
      if (!isOver(job)) {
        if (!take(job, next.getValue())) {
          break;
        }
        loop.later(() -> tryAgain.accept(job));
      }
    }
  }

  private static boolean isOver(OpenJob job) {
    return job.decided().history().isOver();
  }
}
