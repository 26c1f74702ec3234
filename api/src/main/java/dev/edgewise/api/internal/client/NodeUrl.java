package dev.edgewise.api.internal.client;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a node serves HTTP. An IPv6 host stands in brackets. */
public record NodeUrl(boolean tls, String host, int port) {
  private static final int HTTPS_PORT = 443;
  private static final int HTTP_PORT = 80;
  private static final int MAX_PORT = 65_535;
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|\\[::1]|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}");

  /**
   * Reads {@code http://host:port} or {@code https://host:port}; the scheme and a closing slash are
   * optional.
   */
  public static NodeUrl parse(String text) {
    String plain = text.strip().toLowerCase(Locale.ROOT);
    try {
      // Off loopback nodes use TLS, and a token must not be sent in the clear by default.
      String assumed =
          LOOPBACK.matcher(plain.replaceFirst("(:\\d*)?/*$", "")).matches()
              ? "http://"
              : "https://";
      URI url = new URI(plain.contains("://") ? plain : assumed + plain);
      boolean tls = "https".equals(url.getScheme());
      if ((tls || "http".equals(url.getScheme()))
          && url.getHost() != null
          && url.getPort() <= MAX_PORT
          && url.getUserInfo() == null
          && url.getQuery() == null
          && url.getPath().matches("/*")) {
        return new NodeUrl(
            tls, url.getHost(), url.getPort() >= 0 ? url.getPort() : tls ? HTTPS_PORT : HTTP_PORT);
      }
    } catch (URISyntaxException e) {
      throw notAUrl(text);
    }
    throw notAUrl(text);
  }

  /** Reads one address, or several with commas between them. */
  public static List<NodeUrl> parseAll(String text) {
    return Stream.of(text.split(",", -1)).map(NodeUrl::parse).distinct().toList();
  }

  /** Judges by the spelling alone, since a name may resolve differently when it is dialled. */
  @JsonIgnore
  public boolean isLoopback() {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public String toString() {
    return (tls ? "https://" : "http://") + host + ":" + port;
  }

  private static IllegalArgumentException notAUrl(String text) {
    return new IllegalArgumentException(
        "'" + text + "' is not a node's address; write it like http://127.0.0.1:7700");
  }
}
