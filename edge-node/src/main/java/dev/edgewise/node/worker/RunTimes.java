package dev.edgewise.node.worker;

import dev.edgewise.node.protocol.JobKind;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** How long each kind of job takes on this node: a moving average for the most recent kinds. */
final class RunTimes {
  private static final int MAX_KINDS = 1024;
  private static final int PUBLISHED_KINDS = 64;
  private static final double NEWEST_SHARE = 0.25;

  private final Map<String, Long> leastRecentFirst = new LinkedHashMap<>();

  OptionalLong learnedMicros(String key) {
    Long learned = leastRecentFirst.get(key);
    return learned == null ? OptionalLong.empty() : OptionalLong.of(learned);
  }

  void learn(JobKind kind, long micros) {
    learn(kind.narrow(), micros);
    if (!kind.broad().equals(kind.narrow())) {
      learn(kind.broad(), micros);
    }
  }

  private void learn(String key, long micros) {
    Long before = leastRecentFirst.remove(key);
    leastRecentFirst.put(
        key,
        Math.max(
            1,
            before == null
                ? micros
                : before + Math.round(NEWEST_SHARE * (double) (micros - before))));
    if (leastRecentFirst.size() > MAX_KINDS) {
      leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
    }
  }

  Map<String, Long> mostRecent() {
    return leastRecentFirst.entrySet().stream()
        .skip(Math.max(0, leastRecentFirst.size() - PUBLISHED_KINDS))
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
