package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.ObjectVersion;
import dev.edgewise.node.content.OpenObject;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends an object to a client at the client's pace, from a transfer thread. */
final class Download implements Content.Reader {
  /** A reader that takes no chunk for this long is cut off, or it would hold a thread for good. */
  private static final long TIMEOUT_SECONDS = 120;

  /** One of a list of entity tags, without the mark of a weak one. */
  private static final Pattern TAG = Pattern.compile("\"[^\"]*\"");

  private final Content content;
  private final HttpServerResponse response;
  private final MultiMap asked;
  private final @Nullable String type;
  private final boolean headOnly;
  private final MultiMap headers = HttpHeaders.headers();
  private int status;
  private boolean begun;

  Download(Content content, RoutingContext request) {
    this(content, request, request.request().headers(), null);
  }

  /** Sends all of an object, as this type, whatever the request's headers ask for. */
  static Download whole(Content content, RoutingContext request, String type) {
    return new Download(content, request, HttpHeaders.headers(), type);
  }

  private Download(Content content, RoutingContext request, MultiMap asked, @Nullable String type) {
    this.content = content;
    this.response = request.response();
    this.asked = asked;
    this.type = type;
    this.headOnly = request.request().method().equals(HttpMethod.HEAD);
  }

  @Override
  public void read(OpenObject reading) throws IOException {
    ObjectVersion version = reading.version();
    status = 200;
    headers.clear();
    describe(version);
    Optional<ByteRange> range =
        ByteRange.parse(asked.get("Range"), version.length())
            .filter(given -> isStill(asked.get("If-Range"), version));
    if (clientHas(version)) {
      status = 304;
    } else if (range.isPresent()) {
      readPart(reading, range.get());
    } else {
      if (version.length() >= 0) {
        headers.set(HttpHeaders.CONTENT_LENGTH, Long.toString(version.length()));
      }
      if (!headOnly) {
        reading.copy(this::write);
      }
    }
    content.await(() -> withHead().end());
  }

  @Override
  public boolean canStartOver() {
    return !begun;
  }

  private boolean clientHas(ObjectVersion version) {
    String etag = version.etag();
    return asked.getAll(HttpHeaders.IF_NONE_MATCH).stream()
        .flatMap(
            line ->
                Stream.concat(Stream.of(line), TAG.matcher(line).results().map(MatchResult::group)))
        .anyMatch(tag -> tag.equals("*") || tag.equals(etag) || ("W/" + tag).equals(etag));
  }

  private void readPart(OpenObject reading, ByteRange range) throws IOException {
    long length = reading.version().length();
    if (!range.isSatisfiable()) {
      content.await(
          () ->
              Future.succeededFuture(
                  response.putHeader(HttpHeaders.CONTENT_RANGE, "bytes */" + length)));
      throw new EdgewiseException(416, "the object has only " + length + " bytes");
    }
    status = 206;
    headers
        .set(
            HttpHeaders.CONTENT_RANGE,
            "bytes " + range.from() + "-" + (range.to() - 1) + "/" + length)
        .set(HttpHeaders.CONTENT_LENGTH, Long.toString(range.to() - range.from()));
    if (!headOnly) {
      reading.copy(range.from(), range.to(), this::write);
    }
  }

  private void describe(ObjectVersion version) {
    headers
        .set(
            HttpHeaders.CONTENT_TYPE,
            type != null
                ? type
                : requireNonNullElse(version.contentType(), "application/octet-stream"))
        // A browser must not run an origin's page with the rights of the node's own.
        .set("Content-Security-Policy", "sandbox")
        .set(HttpHeaders.ACCEPT_RANGES, version.length() < 0 ? "none" : "bytes");
    if (version.contentEncoding() != null) {
      headers.set(HttpHeaders.CONTENT_ENCODING, version.contentEncoding());
    }
    if (version.etag() != null) {
      headers.set(HttpHeaders.ETAG, version.etag());
    }
    if (version.lastModified() != null) {
      headers.set(HttpHeaders.LAST_MODIFIED, version.lastModified());
    }
  }

  private static boolean isStill(@Nullable String validator, ObjectVersion version) {
    return validator == null
        || (validator.equals(version.etag()) && !validator.startsWith("W/"))
        || validator.equals(version.lastModified());
  }

  private void write(byte[] bytes, int offset, int length) {
    begun = true;
    Buffer piece = Buffer.buffer(length).appendBytes(bytes, offset, length);
    content.await(() -> withHead().write(piece).timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS));
  }

  // The head is set only with the first bytes, so that an earlier failure can still get its status.
  private HttpServerResponse withHead() {
    if (!response.headWritten()) {
      response.setStatusCode(status).headers().addAll(headers);
      response.setChunked(status != 304 && !headers.contains(HttpHeaders.CONTENT_LENGTH));
    }
    return response;
  }
}
