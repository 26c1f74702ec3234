package dev.edgewise.api.internal.client;

import org.jspecify.annotations.Nullable;

/**
 * A node's address, and the credentials for it.
 *
 * @param authority the text of its {@code ca.pem}; null to trust what the JDK does
 */
public record Endpoint(NodeUrl url, String token, @Nullable String authority) {
  /** Returns the value of the authorization header. A complaint never quotes the token. */
  public String authorization() {
    String plain = token.strip();
    if (!plain.matches("[ -~]+")) {
      throw new IllegalArgumentException("a token is one line of printable ASCII characters");
    }
    return "Bearer " + plain;
  }
}
