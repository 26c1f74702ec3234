package dev.edgewise.loadtests.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cache.offline.Requests;
import dev.edgewise.tables.input.Progress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers a trace's first requests, and counts what is skipped. */
final class RequestCollector {
  private final @Nullable Integer givenCaches;
  private final int limit;
  private final SplittableRandom random;
  private final Progress progress;
  private final IntStream.Builder caches = IntStream.builder();
  private final IntStream.Builder files = IntStream.builder();
  private final Map<String, Integer> fileNumbers = new LinkedHashMap<>();
  private final Map<String, Long> skipped = new TreeMap<>();
  private long seen;
  private int highestCache;

  RequestCollector(@Nullable Integer givenCaches, int limit, long seed, Progress progress) {
    this.givenCaches = givenCaches;
    this.limit = limit;
    // Split off, so that it says nothing of the policies' own random numbers.
    this.random = new SplittableRandom(seed).split();
    this.progress = progress;
  }

  @Nullable Integer givenCaches() {
    return givenCaches;
  }

  void addAtRandomCache(String key) {
    add(random.nextInt(requireNonNull(givenCaches)), key);
  }

  void add(int cache, String key) {
    highestCache = Math.max(highestCache, cache);
    if (seen++ < limit) {
      caches.add(cache);
      files.add(fileNumbers.computeIfAbsent(key, first -> fileNumbers.size()));
    }
    progress.report("Reading requests", seen, 0);
  }

  void skip(String reason) {
    skipped.merge(reason, 1L, Long::sum);
  }

  CacheTrace finish() {
    return new CacheTrace(
        new Requests(caches.build().toArray(), files.build().toArray()),
        requireNonNullElse(givenCaches, highestCache + 1),
        List.copyOf(fileNumbers.keySet()),
        skipped);
  }
}
