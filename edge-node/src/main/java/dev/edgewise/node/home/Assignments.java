package dev.edgewise.node.home;

import dev.edgewise.api.internal.Durations;
import dev.edgewise.node.protocol.Loop;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Which jobs are out with which worker, and how long each worker has been silent. */
final class Assignments {
  private final Loop loop;
  private final Map<String, Set<OpenJob>> jobsByWorker = new TreeMap<>();
  private final Map<String, String> storesInSession = new HashMap<>();
  private final Map<String, Long> silentSince = new HashMap<>();

  Assignments(Loop loop) {
    this.loop = loop;
  }

  void add(String worker, OpenJob job) {
    jobsByWorker.computeIfAbsent(worker, unused -> new LinkedHashSet<>()).add(job);
    if (!storesInSession.containsKey(worker)) {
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

  List<OpenJob> at(String worker) {
    return List.copyOf(jobsByWorker.getOrDefault(worker, Set.of()));
  }

  /** Returns the journal of a worker that is in session. */
  Optional<String> storeOf(String worker) {
    return Optional.ofNullable(storesInSession.get(worker));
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

  /** Returns the workers that hold jobs and have been silent for this long. */
  List<String> silentFor(Duration duration) {
    long cutoff = loop.nowMicros() - Durations.toMicros(duration);
    return jobsByWorker.keySet().stream()
        .filter(worker -> silentSince.getOrDefault(worker, Long.MAX_VALUE) <= cutoff)
        .toList();
  }
}
