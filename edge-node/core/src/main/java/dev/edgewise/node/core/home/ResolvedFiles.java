package dev.edgewise.node.core.home;

import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.node.core.port.Loop;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Limits the files that released jobs have gained from directories. A job was admitted with one
 * input for each, so the limits on the queue do not count them.
 */
final class ResolvedFiles {
  /** About 50 MB of heap. */
  private static final int MAX_FILES = 20 * FileNames.MAX_FILES;

  private static final long LOOK_MICROS = 200_000;

  private final Loop loop;
  private final Consumer<OpenJob> tryAgain;
  private final Map<OpenJob, Integer> admitted = new HashMap<>();
  private final Map<OpenJob, Integer> waiting = new LinkedHashMap<>();
  private int files;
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
    boolean fits = waiting.isEmpty() && take(job, gained);
    if (!fits) {
      waiting.put(job, gained);
    }
    if (!looking) {
      looking = true;
      loop.after(LOOK_MICROS, this::look);
    }
    return fits;
  }

  private boolean take(OpenJob job, int gained) {
    if (files + gained > MAX_FILES) {
      return false;
    }
    admitted.put(job, gained);
    files += gained;
    return true;
  }

  private void look() {
    admitted.keySet().removeIf(job -> job.decided().history().isOver());
    files = admitted.values().stream().mapToInt(Integer::intValue).sum();
    for (var line = waiting.entrySet().iterator(); line.hasNext(); line.remove()) {
      Map.Entry<OpenJob, Integer> next = line.next();
      OpenJob job = next.getKey();
      if (!job.decided().history().isOver()) {
        if (!take(job, next.getValue())) {
          break;
        }
        loop.later(() -> tryAgain.accept(job));
      }
    }
    looking = !admitted.isEmpty();
    if (looking) {
      loop.after(LOOK_MICROS, this::look);
    }
  }
}
