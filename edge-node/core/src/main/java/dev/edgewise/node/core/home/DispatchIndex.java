package dev.edgewise.node.core.home;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which jobs are out with which worker, and how long each worker has been silent. */
final class DispatchIndex {
  private final Loop loop;
  private final Map<String, Set<OpenJob>> jobsByWorker = new TreeMap<>();
  private final Map<String, String> storesInSession = new HashMap<>();
  private final Map<String, Long> silentSince = new HashMap<>();

  DispatchIndex(Loop loop) {
    this.loop = loop;
  }

  void add(String worker, OpenJob job) {
    jobsByWorker.computeIfAbsent(worker, unused -> new LinkedHashSet<>()).add(job);
    if (!isInSession(worker)) {
      silentSince.putIfAbsent(worker, loop.nowMicros());
    }
  }

  void remove(String worker, OpenJob job) {
    Set<OpenJob> jobs = jobsByWorker.get(worker);
    if (jobs != null && jobs.remove(job) && jobs.isEmpty()) {
      jobsByWorker.remove(worker);
      silentSince.remove(worker);
    }
  }

  Set<String> workers() {
    return jobsByWorker.keySet();
  }

  /** The stream reads the present jobs, so collect it before changing any. */
  Stream<DispatchedJob> at(String worker) {
    return jobsByWorker.getOrDefault(worker, Set.of()).stream()
        .map(job -> new DispatchedJob(job, (Stage.Dispatched) job.stage()));
  }

  boolean isInSession(String worker) {
    return storesInSession.containsKey(worker);
  }

  /**
   * Returns whether its worker is back with another journal, which cannot know if it has started.
   */
  boolean hasNewDisk(DispatchedJob dispatch) {
    String store = storesInSession.get(dispatch.out().node());
    return store != null && !store.equals(dispatch.out().store());
  }

  void sessionStarted(String worker, String store) {
    storesInSession.put(worker, store);
    silentSince.remove(worker);
  }

  void sessionEnded(String worker) {
    storesInSession.remove(worker);
    if (jobsByWorker.containsKey(worker)) {
      silentSince.put(worker, loop.nowMicros());
    }
  }

  /** Counts a worker that is out of reach as silent for so long already. */
  void backdate(String worker, Duration silence) {
    silentSince.computeIfPresent(
        worker, (same, since) -> Math.min(since, loop.nowMicros() - Durations.toMicros(silence)));
  }

  /** Returns the workers that hold jobs and have been silent for this long. */
  List<String> silentFor(Duration duration) {
    long cutoff = loop.nowMicros() - Durations.toMicros(duration);
    return jobsByWorker.keySet().stream()
        .filter(worker -> silentSince.getOrDefault(worker, Long.MAX_VALUE) <= cutoff)
        .toList();
  }
}
