package dev.edgewise.node.content;

import static java.util.stream.Collectors.joining;

import dev.edgewise.cache.store.Chunk;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an origin's headers allow a shared cache, by RFC 9111. No lifetime is ever guessed. */
final class CachingRules {
  private static final int MAX_HEADER_LENGTH = 1_024;

  private final OriginExchange response;
  private final boolean mayMove;
  private final ClockReading askedAt;
  private final Map<String, String> directives = new HashMap<>();

  /** {@code mayMove} says that a redirect led here which may lead elsewhere next time. */
  CachingRules(OriginExchange response, boolean mayMove, ClockReading askedAt) {
    this.response = response;
    this.mayMove = mayMove;
    this.askedAt = askedAt;
    for (String directive : response.listed("Cache-Control")) {
      String[] parts = directive.split("=", 2);
      directives.putIfAbsent(parts[0], parts.length == 1 ? "" : parts[1].replace("\"", ""));
    }
  }

  ObjectVersion version(ContentSource.Url source, long length) {
    String encoding = contentEncoding();
    if (source.sha256() != null) {
      return ObjectVersion.checksummed(source.sha256(), length, header("Content-Type"), encoding);
    }
    String etag = header("ETag");
    String finalUrl = FinalUrl.of(source.address(), response.url(), etag);
    boolean strongTag = ObjectVersion.isStrong(etag);
    // A file that changed in this very second may change again without its date doing so.
    Instant date = response.date("Date").orElseGet(Instant::now);
    boolean settled = millisBetween(response.date("Last-Modified").orElse(date), date) >= 1_000;
    String lastModified = settled ? header("Last-Modified") : null;
    boolean joinable = strongTag || lastModified != null;
    ObjectVersion.Freshness freshness = freshness(ObjectVersion.Freshness.NONE);
    boolean reusable =
        joinable
            || (length >= 0
                && length <= Chunk.BYTES
                && (etag != null || freshness.lifetimeMillis() > 0));
    String validators = etag + " " + (strongTag ? "" : lastModified) + " " + length;
    return new ObjectVersion(
        joinable
            ? Stream.of(validators, finalUrl, encoding)
                .filter(Objects::nonNull)
                .collect(joining(" "))
            : UUID.randomUUID().toString(),
        joinable,
        length,
        finalUrl,
        etag,
        lastModified,
        header("Content-Type"),
        encoding,
        reusable && !has("no-store") && !has("private") && !response.listed("Vary").contains("*"),
        freshness);
  }

  /**
   * Returns whether a 304 carries the validators of another version. A server also answers 304 when
   * its file has been replaced by an older one.
   */
  boolean namesAnotherThan(ObjectVersion known) {
    String etag = header("ETag");
    if (etag != null && known.etag() != null) {
      return !etag.replaceFirst("^W/", "").equals(known.etag().replaceFirst("^W/", ""));
    }
    String lastModified = header("Last-Modified");
    return lastModified != null
        && known.lastModified() != null
        && !lastModified.equals(known.lastModified());
  }

  /**
   * Returns how long the answer stays fresh. If it has no directives, as a 304 may not, the earlier
   * ones still hold. This node's wall clock may be wrong, so it is used only to add to the answer's
   * age, never to its lifetime.
   */
  ObjectVersion.Freshness freshness(ObjectVersion.Freshness earlier) {
    Instant date = response.date("Date").orElse(null);
    long lifetime = earlier.lifetimeMillis();
    if (has("no-cache") || has("no-store") || has("private") || mayMove) {
      lifetime = 0;
    } else if (has("s-maxage") || has("max-age")) {
      lifetime = millis(directives.getOrDefault("s-maxage", directives.get("max-age")));
    } else if (response.header("Expires") != null) {
      lifetime = date == null ? 0 : millisBetween(date, response.date("Expires").orElse(date));
    } else if (!directives.isEmpty()) {
      lifetime = 0;
    }
    long age =
        Math.max(millis(header("Age")), date == null ? 0 : millisBetween(date, Instant.now()));
    return new ObjectVersion.Freshness(
        askedAt.clock(),
        askedAt.millis() + lifetime - age,
        lifetime,
        directives.isEmpty()
            ? earlier.staleAllowed()
            : Stream.of(
                    "no-cache",
                    "no-store",
                    "private",
                    "must-revalidate",
                    "proxy-revalidate",
                    "s-maxage")
                .noneMatch(this::has));
  }

  private @Nullable String contentEncoding() {
    String codings =
        response.listed("Content-Encoding").stream()
            .filter(coding -> !coding.equals("identity"))
            .collect(joining(", "));
    return printable(codings);
  }

  private boolean has(String directive) {
    return directives.containsKey(directive);
  }

  private @Nullable String header(String name) {
    return printable(response.header(name));
  }

  private static @Nullable String printable(@Nullable String value) {
    return value != null && value.length() <= MAX_HEADER_LENGTH && value.matches("[ -~]+")
        ? value
        : null;
  }

  private static long millis(@Nullable String seconds) {
    return OriginExchange.seconds(seconds).orElse(Duration.ZERO).toMillis();
  }

  private static long millisBetween(Instant earlier, Instant later) {
    return Math.max(0, Duration.between(earlier, later).toMillis());
  }
}
