package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.WebAddress;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.node.protocol.AllowList;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A URL's server, shared by all who are reading that URL on this node. */
final class HttpOrigin implements Origin {
  private static final int TRIES = 3;
  private static final long PAUSE_MS = 500;

  /** More than can read at once: with no ranges, a reader that loses its answer starts over. */
  private static final int MAX_IDLE = 32;

  /** Skipping this much costs about what a new request would waste. */
  private static final long WORTH_SKIPPING_BYTES = 2L * Chunk.BYTES;

  private record Last(int index, Chunk chunk, String identity) {}

  private interface Try<T> {
    T run() throws IOException;
  }

  private final Source.Url source;
  private final AllowList allowed;

  // Guarded by this, which is held while reading, so that readers in step share one transfer.
  private final Deque<OriginAnswer> idle = new ArrayDeque<>();
  private @Nullable Last last;

  HttpOrigin(Source.Url source, AllowList allowed) {
    this.source = source;
    this.allowed = allowed;
  }

  @Override
  public Chunk read(int index, @Nullable Version expected, IntSupplier lastWanted) {
    return persistently(() -> tryRead(index, expected, lastWanted));
  }

  private <T> T persistently(Try<T> request) {
    for (int tried = 1; ; tried++) {
      try {
        return request.run();
      } catch (IOException e) {
        if (tried == TRIES) {
          throw unreachable(e);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(tried * PAUSE_MS));
      }
    }
  }

  private synchronized Chunk tryRead(int index, @Nullable Version expected, IntSupplier lastWanted)
      throws IOException {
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
      answer = OriginAnswer.get(source, allowed, range(index, expected, lastWanted));
    }
    try {
      Version version = answer.version();
      if (expected != null && !expected.identity().equals(version.identity())) {
        throw new ChangedException(WebAddress.shown(source.url()) + " changed while it was read");
      }
      Chunk chunk = version.label(answer.read(index));
      last = new Last(index, chunk, version.identity());
      park(answer);
      return chunk;
    } catch (IOException | RuntimeException e) {
      answer.close();
      throw e;
    }
  }

  @Override
  public Version revalidate(Version known) {
    if (!known.freshness().staleAllowed()) {
      return persistently(() -> tryRevalidate(known));
    }
    try {
      return tryRevalidate(known);
    } catch (IOException outOfReach) {
      return known;
    }
  }

  private Version tryRevalidate(Version known) throws IOException {
    Map<String, String> conditions = new HashMap<>();
    if (known.etag() != null) {
      conditions.put("If-None-Match", known.etag());
    }
    if (known.lastModified() != null) {
      conditions.put("If-Modified-Since", known.lastModified());
    }
    OriginAnswer answer = OriginAnswer.get(source, allowed, conditions);
    Optional<Version> renewed = answer.renews(known);
    if (renewed.isPresent()) {
      answer.close();
    } else {
      park(answer);
    }
    return renewed.orElseGet(answer::version);
  }

  @Override
  public synchronized void release(Version version) {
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
      int index, @Nullable Version expected, IntSupplier lastWanted) {
    if (expected == null || expected.length() <= Chunk.BYTES) {
      return Map.of();
    }
    long from = (long) index * Chunk.BYTES;
    long to = Math.min(expected.length(), (lastWanted.getAsInt() + 1L) * Chunk.BYTES);
    return from == 0 && to == expected.length()
        ? Map.of()
        : Map.of("Range", "bytes=" + from + "-" + (to - 1));
  }

  private synchronized @Nullable OriginAnswer takeIdle(int index, Version expected) {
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

  // An answer that cannot be joined is one reader's only way to the rest, so it is never dropped.
  private synchronized void park(OriginAnswer answer) {
    if (!answer.isSpent() || answer.distanceTo(0) == 0) {
      idle.add(answer);
    }
    List<OriginAnswer> replaceable =
        idle.stream().filter(each -> each.version().joinable()).toList();
    if (replaceable.size() > MAX_IDLE) {
      idle.remove(replaceable.get(0));
      replaceable.get(0).close();
    }
  }

  private EdgewiseException unreachable(IOException cause) {
    return new EdgewiseException(
        502,
        "cannot read %s: %s"
            .formatted(
                WebAddress.shown(source.url()),
                cause instanceof UnknownHostException ? "unknown host" : cause.getMessage()));
  }
}
