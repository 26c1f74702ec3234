package dev.edgewise.loadtests.cache;

import dev.edgewise.cache.offline.Requests;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a trace, each at one cache.
 *
 * @param keys what the trace calls each of the requests' files
 * @param skipped the rows of the whole input that hold no request, by reason
 */
public record CacheTrace(
    Requests requests, int caches, List<String> keys, Map<String, Long> skipped) {
  public static final int DEFAULT_CACHES = 4;

  /**
   * Reads the first requests in file order.
   *
   * @param caches null for as many as a CSV file names, and else the default
   * @param seed picks the cache of each request, in the formats that name none
   */
  public static CacheTrace read(
      List<Path> files,
      CacheFormat format,
      @Nullable Integer caches,
      int limit,
      long seed,
      Progress progress) {
    Integer count =
        caches == null && format != CacheFormat.CSV ? Integer.valueOf(DEFAULT_CACHES) : caches;
    RequestCollector collector = new RequestCollector(count, limit, seed, progress);
    for (Path file : files) {
      switch (format) {
        case LIRS -> RequestReaders.lirs(file, collector);
        case CACHE2K -> RequestReaders.cache2k(file, collector);
        case CLF -> RequestReaders.commonLog(file, collector);
        case CSV -> RequestTable.read(file, collector);
      }
    }
    CacheTrace trace = collector.finish();
    if (trace.requests().size() == 0) {
      throw new BadInputException(files.get(0) + ": holds no request");
    }
    return trace;
  }
}
