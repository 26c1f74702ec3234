package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.store.Chunk;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One GET of a URL, read forward a chunk at a time. It blocks. */
final class OriginAnswer implements AutoCloseable {
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

  private final OriginExchange http;
  private final CachingRules rules;
  private final int status;
  private final ObjectVersion version;
  private long position;
  private long end;

  OriginAnswer(ContentSource.Url source, OriginExchange http, CachingRules rules)
      throws IOException {
    this.http = http;
    this.rules = rules;
    this.status = http.status();
    long length = http.length();
    end = length < 0 ? Long.MAX_VALUE : length;
    if (status == 206) {
      Matcher range = CONTENT_RANGE.matcher(String.valueOf(http.header("Content-Range")));
      if (!range.matches()) {
        throw new IOException("its Content-Range is malformed");
      }
      position = Long.parseLong(range.group(1));
      end = Long.parseLong(range.group(2)) + 1;
      length = Long.parseLong(range.group(3));
    }
    version = rules.version(source, length);
  }

  ObjectVersion version() {
    return version;
  }

  WebAddress url() {
    return http.url();
  }

  /** Returns whether it is a 304 that speaks of another version than the known one. */
  boolean confirmsAnotherThan(ObjectVersion known) {
    return status == 304 && rules.namesAnotherThan(known);
  }

  /** Returns the known version with its freshness renewed, if the origin said it is unchanged. */
  Optional<ObjectVersion> renews(ObjectVersion known) {
    return status == 304
        ? Optional.of(known.with(rules.freshness(known.freshness())))
        : Optional.empty();
  }

  boolean ignoresRanges() {
    return status == 200 && !"bytes".equalsIgnoreCase(http.header("Accept-Ranges"));
  }

  /** Returns how many bytes it would skip to reach the chunk, or -1 if it cannot. */
  long distanceTo(int index) {
    long offset = (long) index * Chunk.BYTES;
    return offset >= position && (offset < end || offset == 0) ? offset - position : -1;
  }

  boolean isFullyRead() {
    return position >= end;
  }

  byte[] read(int index) throws IOException {
    long skipped = distanceTo(index);
    if (skipped < 0) {
      throw new IOException("it sent another range than was asked for");
    }
    InputStream body = http.body();
    body.skipNBytes(skipped);
    position += skipped;
    byte[] bytes =
        new byte
            [(int) Math.min(Chunk.BYTES, version.length() < 0 ? end : version.length() - position)];
    int count = body.readNBytes(bytes, 0, bytes.length);
    position += count;
    if (count == bytes.length) {
      if (isFullyRead()) {
        var unused = body.read(); // Reading the end gives the connection back for reuse.
      }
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
    http.close();
  }
}
