package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNull;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The web page's static files: {@code index.html} and those that it names. They are held in memory,
 * as Vert.x's own handler would unpack them into a directory that {@code kill -9} leaves behind.
 *
 * <p>The files are plain ES modules, which {@code .ci/web} checks. The policy allows no inline
 * script or style and no assignment of markup, so they build elements with {@code dom.js}.
 */
final class WebPage {
  private static final String RESOURCES = "/dev/edgewise/node/server/web/";
  private static final Pattern NAMED_FILE = Pattern.compile("\"web/([a-z-]+\\.(js|css|svg))\"");
  private static final Map<String, String> TYPES =
      Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private record File(String type, Buffer content) {}

  private final Map<String, File> byPath = new HashMap<>();

  /** Blocks while it reads the files. */
  WebPage() {
    Buffer index = read("index.html");
    byPath.put("/", new File("text/html", index));
    Matcher named = NAMED_FILE.matcher(index.toString());
    while (named.find()) {
      byPath.put(
          "/web/" + named.group(1),
          new File(requireNonNull(TYPES.get(named.group(2))), read(named.group(1))));
    }
  }

  boolean has(String path) {
    return byPath.containsKey(path);
  }

  void addTo(Router router) {
    byPath.forEach(
        (path, file) ->
            router
                .route(path)
                .method(HttpMethod.GET)
                .method(HttpMethod.HEAD)
                .handler(
                    request ->
                        request
                            .response()
                            .putHeader(HttpHeaders.CONTENT_TYPE, file.type() + "; charset=utf-8")
                            .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
                            .putHeader("Content-Security-Policy", POLICY)
                            .putHeader("Referrer-Policy", "no-referrer")
                            .end(file.content())));
  }

  private static Buffer read(String name) {
    try (InputStream file =
        requireNonNull(WebPage.class.getResourceAsStream(RESOURCES + name), name)) {
      return Buffer.buffer(file.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
