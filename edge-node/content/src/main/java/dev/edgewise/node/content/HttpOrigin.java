package dev.edgewise.node.content;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.store.Chunk;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A URL's server, shared by all who are reading that URL on this node. */
final class HttpOrigin implements Origin {
  private static final int TRIES = 3;
  private static final long PAUSE_MS = 500;

  /** How long one request waits in all for a server that says {@code Retry-After}. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  /**
   * The most open answers that are kept. It is above the number of readers, since a reader whose
   * answer is closed must start over if the server has no ranges.
   */
  private static final int MAX_IDLE = 32;

  /** Skipping this much costs about what a new request would waste. */
  private static final long WORTH_SKIPPING_BYTES = 2L * Chunk.BYTES;

  private record Last(int index, Chunk chunk, String identity) {}

  /** Blocks between tries. */
  interface Pause {
    void forMillis(long millis) throws InterruptedException;
  }

  private interface Try<T> {
    T run() throws IOException;
  }

  private final ContentSource.Url source;
  private final WebAddress address;
  private final Redirects redirects;
  private final Pause pause;

  /** By identity, where a version came from, and where the rest of it is asked for. */
  private final Cache<String, WebAddress> finalUrls =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_IDLE).build();

  // Guarded by this, which is held while reading, so that readers in step share one transfer.
  private final Deque<OriginAnswer> idle = new ArrayDeque<>();
  private @Nullable Last last;

  HttpOrigin(ContentSource.Url source, Redirects redirects, Pause pause) {
    this.source = source;
    this.address = source.address();
    this.redirects = redirects;
    this.pause = pause;
  }

  @Override
  public Chunk read(int index, @Nullable ObjectVersion expected, IntSupplier lastWanted) {
    return withRetries(() -> tryRead(index, expected, lastWanted));
  }

  private <T> T withRetries(Try<T> request) {
    int failures = 0;
    Duration waited = Duration.ZERO;
    while (true) {
      try {
        return request.run();
      } catch (IOException e) {
        Duration asked = e instanceof UnavailableException busy ? busy.retryAfter : null;
        if (asked == null) {
          if (++failures == TRIES) {
            throw unreachable(String.valueOf(e.getMessage()));
          }
          pauseFor(failures * PAUSE_MS);
        } else {
          // At least a second, and longer and longer for a server that keeps saying so.
          long millis = Math.max(asked.toMillis(), Math.max(1_000, waited.toMillis() / 4));
          waited = waited.plusMillis(millis);
          if (waited.compareTo(LONGEST_WAIT) > 0) {
            throw unreachable(
                "%s and Retry-After, for longer than the %s that a node waits"
                    .formatted(e.getMessage(), Durations.format(LONGEST_WAIT)));
          }
          pauseFor(millis);
        }
      }
    }
  }

  private void pauseFor(long millis) {
    try {
      pause.forMillis(millis);
    } catch (InterruptedException e) {
      throw TransferPool.stopping();
    }
  }

  private synchronized Chunk tryRead(
      int index, @Nullable ObjectVersion expected, IntSupplier lastWanted) throws IOException {
    if (expected != null
        && last != null
        && last.index() == index
        && last.identity().equals(expected.identity())) {
      return last.chunk();
    }
    OriginAnswer answer = expected == null ? null : takeIdle(index, expected);
    if (answer == null && expected != null && !expected.joinable()) {
      throw new ChangedException(
          WebAddress.shown(source.url())
              + " broke off, and cannot be resumed without a strong ETag, a Last-Modified or a checksum");
    }
    if (answer == null) {
      answer = get(expected, range(index, expected, lastWanted));
    }
    try {
      ObjectVersion version = answer.version();
      if (expected != null && !expected.identity().equals(version.identity())) {
        throw new ChangedException(WebAddress.shown(source.url()) + " changed while it was read");
      }
      finalUrls.put(version.identity(), answer.url());
      // A request that skipped the redirects knows less of the version's freshness.
      Chunk chunk = requireNonNullElse(expected, version).label(answer.read(index));
      last = new Last(index, chunk, version.identity());
      keepOpen(answer);
      return chunk;
    } catch (IOException | RuntimeException e) {
      answer.close();
      throw e;
    }
  }

  /** The redirects may lead elsewhere by now, so a download goes on at the URL where it began. */
  private OriginAnswer get(@Nullable ObjectVersion expected, Map<String, String> range)
      throws IOException {
    WebAddress began = expected == null ? null : finalUrls.asMap().remove(expected.identity());
    if (began != null && !began.equals(address)) {
      try {
        return redirects.follow(source, began, url -> range);
      } catch (EdgewiseException perhapsAnExpiredSignature) {
        // The URL may have expired; following the redirects again gives a new one.
      }
    }
    return redirects.follow(source, address, url -> range);
  }

  @Override
  public ObjectVersion revalidate(ObjectVersion known) {
    return withRetries(
        () -> {
          try {
            return tryRevalidate(known);
          } catch (UnavailableException outOfReach) {
            // A stale copy must not be served if the redirects now lead to another file.
            if (known.freshness().staleAllowed()
                && !outOfReach.throttled
                && (outOfReach.url.equals(address) || cameFrom(known, outOfReach.url))) {
              return known;
            }
            throw outOfReach;
          }
        });
  }

  private boolean cameFrom(ObjectVersion version, WebAddress url) {
    return Objects.equals(version.finalUrl(), FinalUrl.of(address, url, version.etag()));
  }

  private ObjectVersion tryRevalidate(ObjectVersion known) throws IOException {
    Map<String, String> conditions = new HashMap<>();
    if (known.etag() != null) {
      conditions.put("If-None-Match", known.etag());
    }
    if (known.lastModified() != null) {
      conditions.put("If-Modified-Since", known.lastModified());
    }
    OriginAnswer answer =
        redirects.follow(source, address, url -> cameFrom(known, url) ? conditions : Map.of());
    if (answer.confirmsAnotherThan(known)) {
      answer.close();
      answer = redirects.follow(source, address, url -> Map.of());
    }
    Optional<ObjectVersion> renewed = answer.renews(known);
    if (renewed.isPresent()) {
      answer.close();
    } else {
      keepOpen(answer);
    }
    ObjectVersion current = renewed.orElseGet(answer::version);
    finalUrls.put(current.identity(), answer.url());
    return current;
  }

  @Override
  public synchronized void release(ObjectVersion version) {
    List<OriginAnswer> own =
        idle.stream().filter(answer -> answer.version().equals(version)).toList();
    idle.removeAll(own);
    own.forEach(OriginAnswer::close);
  }

  @Override
  public synchronized void close() {
    idle.forEach(OriginAnswer::close);
  }

  private static Map<String, String> range(
      int index, @Nullable ObjectVersion expected, IntSupplier lastWanted) {
    if (expected == null || expected.length() <= Chunk.BYTES) {
      return Map.of();
    }
    long from = (long) index * Chunk.BYTES;
    long to = Math.min(expected.length(), (lastWanted.getAsInt() + 1L) * Chunk.BYTES);
    return from == 0 && to == expected.length()
        ? Map.of()
        : Map.of("Range", "bytes=" + from + "-" + (to - 1));
  }

  private synchronized @Nullable OriginAnswer takeIdle(int index, ObjectVersion expected) {
    Optional<OriginAnswer> nearest =
        idle.stream()
            .filter(answer -> answer.version().identity().equals(expected.identity()))
            .filter(answer -> answer.distanceTo(index) >= 0)
            .filter(
                answer ->
                    answer.ignoresRanges() || answer.distanceTo(index) <= WORTH_SKIPPING_BYTES)
            .min(Comparator.comparingLong(answer -> answer.distanceTo(index)));
    nearest.ifPresent(idle::remove);
    return nearest.orElse(null);
  }

  // If a version is not joinable, no new request can resume it, so its answer is never dropped.
  private synchronized void keepOpen(OriginAnswer answer) {
    if (!answer.isFullyRead() || answer.distanceTo(0) == 0) {
      idle.add(answer);
    } else {
      answer.close();
    }
    List<OriginAnswer> replaceable =
        idle.stream().filter(each -> each.version().joinable()).toList();
    if (replaceable.size() > MAX_IDLE) {
      idle.remove(replaceable.get(0));
      replaceable.get(0).close();
    }
  }

  private EdgewiseException unreachable(String why) {
    return new EdgewiseException(502, "cannot read %s: %s".formatted(address, why));
  }
}
