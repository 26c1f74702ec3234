package dev.edgewise.cache.offline;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A whole request sequence. Files are numbered from 0 in order of first request. */
public final class Requests {
  private final int[] caches;
  private final int[] files;
  private final int fileCount;

  /** Takes each request's cache, and any number that names its file. */
  public Requests(int[] caches, int[] keys) {
    if (caches.length != keys.length) {
      throw new IllegalArgumentException("each request needs one cache and one key");
    }
    Map<Integer, Integer> numbers = new HashMap<>();
    this.caches = caches.clone();
    this.files =
        IntStream.of(keys)
            .map(key -> numbers.computeIfAbsent(key, first -> numbers.size()))
            .toArray();
    this.fileCount = numbers.size();
  }

  public int size() {
    return files.length;
  }

  public int fileCount() {
    return fileCount;
  }

  public int cache(int request) {
    return caches[request];
  }

  public int file(int request) {
    return files[request];
  }

  /** Returns the numbers of each file's requests. */
  int[][] byFile() {
    return groups(files, fileCount);
  }

  /** Returns the sequence as if one cache got all the requests. */
  Requests pooled() {
    return new Requests(new int[size()], files);
  }

  /** Returns what each cache is asked, as a sequence for one cache. */
  List<Requests> split(int cacheCount) {
    return Stream.of(groups(caches, cacheCount))
        .map(own -> new Requests(new int[own.length], IntStream.of(own).map(this::file).toArray()))
        .toList();
  }

  private static int[][] groups(int[] labels, int labelCount) {
    int[] sizes = new int[labelCount];
    IntStream.of(labels).forEach(label -> sizes[label]++);
    int[][] groups = IntStream.of(sizes).mapToObj(int[]::new).toArray(int[][]::new);
    for (int request = labels.length - 1; request >= 0; request--) {
      groups[labels[request]][--sizes[labels[request]]] = request;
    }
    return groups;
  }
}
