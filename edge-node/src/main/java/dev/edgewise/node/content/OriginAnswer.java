package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.WebAddress;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.node.protocol.AllowList;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One GET of a URL, read forward a chunk at a time. It blocks. */
final class OriginAnswer implements AutoCloseable {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int SILENCE_MS = 30_000;
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

  private final HttpURLConnection http;
  private final CachingRules rules;
  private final int status;
  private final Version version;
  private long position;
  private long end;

  private OriginAnswer(Source.Url source, HttpURLConnection http, CachingRules rules)
      throws IOException {
    this.http = http;
    this.rules = rules;
    this.status = http.getResponseCode();
    long length = http.getContentLengthLong();
    end = length < 0 ? Long.MAX_VALUE : length;
    if (status == 206) {
      Matcher range = CONTENT_RANGE.matcher(String.valueOf(http.getHeaderField("Content-Range")));
      if (!range.matches()) {
        throw new IOException("its Content-Range is malformed");
      }
      position = Long.parseLong(range.group(1));
      end = Long.parseLong(range.group(2)) + 1;
      length = Long.parseLong(range.group(3));
    }
    version =
        source.sha256() == null
            ? rules.version(length)
            : Version.checksummed(source.sha256(), length, rules.contentType());
  }

  /**
   * Follows redirects within the allow-list. What may pass, such as a 503 or a broken connection,
   * is an {@link IOException}, and what will not an {@link EdgewiseException}.
   */
  static OriginAnswer get(Source.Url source, AllowList allowed, Map<String, String> headers)
      throws IOException {
    long askedAt = System.currentTimeMillis();
    boolean temporary = false;
    URI url = WebAddress.parse(source.url());
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      HttpURLConnection http = open(url, headers);
      try {
        int status = http.getResponseCode();
        if (status == 200 || (!headers.isEmpty() && (status == 206 || status == 304))) {
          return new OriginAnswer(source, http, new CachingRules(http, temporary, askedAt));
        }
        if (status == 416 && headers.containsKey("Range")) {
          throw new ChangedException(WebAddress.shown(source.url()) + " shrank while it was read");
        }
        url = redirect(url, status, http.getHeaderField("Location"), allowed);
        temporary |= status != 301 && status != 308;
        http.disconnect();
      } catch (IOException | RuntimeException e) {
        http.disconnect();
        throw e;
      }
    }
    throw new EdgewiseException(
        502, WebAddress.shown(source.url()) + " redirects more than " + MAX_REDIRECTS + " times");
  }

  private static HttpURLConnection open(URI url, Map<String, String> headers) throws IOException {
    HttpURLConnection http = (HttpURLConnection) url.toURL().openConnection();
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(CONNECT_TIMEOUT_MS);
    http.setReadTimeout(SILENCE_MS);
    http.setRequestProperty("User-Agent", "Edgewise");
    http.setRequestProperty("Accept", "*/*");
    http.setRequestProperty("Accept-Encoding", "identity");
    headers.forEach(http::setRequestProperty);
    return http;
  }

  private static URI redirect(URI from, int status, @Nullable String location, AllowList allowed)
      throws IOException {
    String shown = WebAddress.shown(from.toString());
    if (status >= 500 || status == 429 || status == 408) {
      throw new IOException("it answered with HTTP status " + status);
    }
    if (!REDIRECTS.contains(status) || location == null) {
      throw new EdgewiseException(
          status == 404 || status == 410 ? 404 : 502,
          shown + " answered with HTTP status " + status);
    }
    URI to;
    try {
      // Servers send spaces as they are, and URI drops the path's last part before a bare query.
      String target = (location.startsWith("?") ? shown : "") + location.replace(" ", "%20");
      to = WebAddress.parse(from.resolve(target).toString());
    } catch (IllegalArgumentException e) {
      throw new EdgewiseException(502, shown + " redirects to something that is no HTTP URL");
    }
    if (!allowed.allows(to)) {
      throw new EdgewiseException(
          403,
          "%s redirects to %s, which is not under any of cache.origins"
              .formatted(shown, WebAddress.shown(to.toString())));
    }
    return to;
  }

  Version version() {
    return version;
  }

  /** Returns the known version with a new lease of life, if the origin said it is unchanged. */
  Optional<Version> renews(Version known) {
    return status == 304
        ? Optional.of(known.with(rules.freshness(known.freshness())))
        : Optional.empty();
  }

  boolean ignoresRanges() {
    return status == 200 && !"bytes".equalsIgnoreCase(http.getHeaderField("Accept-Ranges"));
  }

  /** Returns how many bytes it would skip to reach the chunk, or -1 if it cannot. */
  long distanceTo(int index) {
    long offset = (long) index * Chunk.BYTES;
    return offset >= position && (offset < end || offset == 0) ? offset - position : -1;
  }

  boolean isSpent() {
    return position >= end;
  }

  byte[] read(int index) throws IOException {
    long skipped = distanceTo(index);
    if (skipped < 0) {
      throw new IOException("it sent another range than was asked for");
    }
    InputStream body = http.getInputStream();
    body.skipNBytes(skipped);
    position += skipped;
    byte[] bytes =
        new byte
            [(int) Math.min(Chunk.BYTES, version.length() < 0 ? end : version.length() - position)];
    int count = body.readNBytes(bytes, 0, bytes.length);
    position += count;
    if (count == bytes.length) {
      return bytes;
    }
    if (version.length() >= 0) {
      throw new IOException(
          "it broke off after " + position + " of " + version.length() + " bytes");
    }
    end = position;
    return Arrays.copyOf(bytes, count);
  }

  @Override
  public void close() {
    // A body that was read to its end has given its connection back for reuse.
    if (!isSpent()) {
      http.disconnect();
    }
  }
}
