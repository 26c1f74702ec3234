package dev.edgewise.api.internal;

import java.net.URI;
import java.net.URISyntaxException;

/** The URL of an input. */
public final class WebAddress {
  private static final int MAX_LENGTH = 8_192;
  private static final int MAX_PORT = 65_535;

  private WebAddress() {}

  /** An {@link IllegalArgumentException} says what is wrong with it. */
  public static URI parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("a URL has at most " + MAX_LENGTH + " characters");
    }
    URI url;
    try {
      url = new URI(new URI(text).toASCIIString());
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("'" + text + "' is not a URL: " + e.getReason(), e);
    }
    if (url.getRawUserInfo() != null) {
      throw new IllegalArgumentException("a URL cannot hold a user name or password");
    }
    if (!String.valueOf(url.getScheme()).matches("(?i)https?")
        || url.getHost() == null
        || url.getPort() > MAX_PORT) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a URL like https://HOST/PATH or http://HOST:PORT/PATH");
    }
    return url;
  }

  /** Returns it without its query, which may be a signature, for messages and logs. */
  public static String shown(String url) {
    return url.replaceFirst("[?#].*", "");
  }
}
