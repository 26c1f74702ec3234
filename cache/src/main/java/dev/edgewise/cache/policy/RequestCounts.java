package dev.edgewise.cache.policy;

/**
 * How often files were requested, anywhere and at each cache. Files go by their hash codes, so a
 * collision or a forgotten count can make a decision worse, but never impossible to carry out.
 */
final class RequestCounts {
  /** Recent counts halve after this many requests for each slot, so memory grows with room. */
  private static final int HALF_LIFE_PER_SLOT = 5;

  private static final int LEAST_HALF_LIFE = 1_000;
  private static final int ROWS_PER_SLOT = 8;
  private static final int LEAST_ROWS = 1 << 19;
  private static final int MOST_ROWS = 1 << 26;

  private final CountTable anywhere;
  private final CountTable atCaches;
  private final long halfLife;
  private long requestsInPeriod;
  private int fileRow;
  private int cacheRow;

  RequestCounts(Group group) {
    long slots = group.totalSlots();
    int rows = (int) Math.min(MOST_ROWS, Math.max(LEAST_ROWS, ROWS_PER_SLOT * slots));
    anywhere = new CountTable(rows);
    atCaches = new CountTable(rows);
    halfLife = Math.max(LEAST_HALF_LIFE, HALF_LIFE_PER_SLOT * slots);
  }

  void prefetch(int cache, Object key) {
    int hash = key.hashCode();
    anywhere.prefetch(hash);
    atCaches.prefetch(Copy.hash(cache, hash));
  }

  /** Counts a request. The methods that take no key then refer to this request. */
  void count(int cache, Object key) {
    if (requestsInPeriod++ == halfLife) {
      requestsInPeriod = 1;
      anywhere.halveRecentCounts();
      atCaches.halveRecentCounts();
    }
    int hash = key.hashCode();
    fileRow = anywhere.count(hash);
    cacheRow = atCaches.count(Copy.hash(cache, hash));
    if (totalAnywhere() == 1) {
      representAt(cache);
    }
  }

  int totalAnywhere() {
    return anywhere.total(fileRow);
  }

  int totalHere() {
    return atCaches.total(cacheRow);
  }

  /**
   * Returns the cache under which the file's demands are counted: the first that was asked for it,
   * or the last given to {@link #representAt}.
   */
  int representative() {
    return anywhere.note(fileRow);
  }

  void representAt(int cache) {
    anywhere.note(fileRow, (short) cache);
  }

  double recentHere() {
    return atCaches.recent(cacheRow);
  }

  double recentAnywhere() {
    return anywhere.recent(fileRow);
  }

  double recentAnywhere(Object key) {
    return recent(anywhere, key.hashCode());
  }

  double recentAt(int cache, Object key) {
    return recent(atCaches, Copy.hash(cache, key.hashCode()));
  }

  private static double recent(CountTable table, int fingerprint) {
    int row = table.find(fingerprint);
    return row == CountTable.ABSENT ? 0 : table.recent(row);
  }
}
