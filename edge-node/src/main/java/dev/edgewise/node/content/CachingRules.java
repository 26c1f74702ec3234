package dev.edgewise.node.content;

import dev.edgewise.cache.store.Chunk;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an origin's headers allow a shared cache, by RFC 9111. No lifetime is ever guessed. */
final class CachingRules {
  private static final int MAX_HEADER_LENGTH = 1_024;
  private static final long MAX_SECONDS = Integer.MAX_VALUE;

  private final HttpURLConnection response;
  private final boolean temporarilyRedirected;
  private final long askedAtMillis;
  private final long dateMillis;
  private final Map<String, String> directives = new HashMap<>();

  CachingRules(HttpURLConnection response, boolean temporarilyRedirected, long askedAtMillis) {
    this.response = response;
    this.temporarilyRedirected = temporarilyRedirected;
    this.askedAtMillis = askedAtMillis;
    this.dateMillis = response.getHeaderFieldDate("Date", askedAtMillis);
    for (String directive : listed("Cache-Control")) {
      String[] parts = directive.split("=", 2);
      directives.putIfAbsent(parts[0], parts.length == 1 ? "" : parts[1].replace("\"", ""));
    }
  }

  Version version(long length) {
    String etag = header("ETag");
    boolean strongTag = etag != null && !etag.startsWith("W/");
    // A file that changed in this very second may change again without its date doing so.
    boolean settled =
        dateMillis - response.getHeaderFieldDate("Last-Modified", dateMillis) >= 1_000;
    String lastModified = settled ? header("Last-Modified") : null;
    boolean joinable = strongTag || lastModified != null;
    Version.Freshness freshness = freshness(new Version.Freshness(0, 0, true));
    boolean reusable =
        joinable
            || (length >= 0
                && length <= Chunk.BYTES
                && (etag != null || freshness.lifetimeMillis() > 0));
    return new Version(
        joinable
            ? etag + " " + (strongTag ? "" : lastModified) + " " + length
            : UUID.randomUUID().toString(),
        joinable,
        length,
        etag,
        lastModified,
        contentType(),
        reusable && !has("no-store") && !has("private") && !listed("Vary").contains("*"),
        freshness);
  }

  /** A 304 that repeats no directive leaves the earlier ones standing. */
  Version.Freshness freshness(Version.Freshness earlier) {
    long lifetime = earlier.lifetimeMillis();
    if (has("no-cache") || has("no-store") || has("private") || temporarilyRedirected) {
      lifetime = 0;
    } else if (has("s-maxage") || has("max-age")) {
      lifetime = millis(directives.getOrDefault("s-maxage", directives.get("max-age")));
    } else if (response.getHeaderField("Expires") != null) {
      lifetime = Math.max(0, response.getExpiration() - dateMillis);
    } else if (!directives.isEmpty()) {
      lifetime = 0;
    }
    long age = Math.max(millis(header("Age")), askedAtMillis - dateMillis);
    return new Version.Freshness(
        lifetime == 0 ? 0 : askedAtMillis + lifetime - age,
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

  @Nullable String contentType() {
    return header("Content-Type");
  }

  private boolean has(String directive) {
    return directives.containsKey(directive);
  }

  private @Nullable String header(String name) {
    String value = response.getHeaderField(name);
    return value != null && value.length() <= MAX_HEADER_LENGTH && value.matches("[ -~]+")
        ? value
        : null;
  }

  private List<String> listed(String name) {
    return response.getHeaderFields().entrySet().stream()
        .filter(field -> name.equalsIgnoreCase(field.getKey()))
        .flatMap(field -> field.getValue().stream())
        .flatMap(line -> Stream.of(line.split(",")))
        .map(item -> item.strip().toLowerCase(Locale.ROOT))
        .toList();
  }

  private static long millis(@Nullable String seconds) {
    return seconds == null || !seconds.matches("\\d+")
        ? 0
        : 1_000 * (long) Math.min(MAX_SECONDS, Double.parseDouble(seconds));
  }
}
