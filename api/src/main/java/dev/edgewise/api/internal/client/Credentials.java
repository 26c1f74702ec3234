package dev.edgewise.api.internal.client;

/** How a client shows its token. */
public final class Credentials {
  private Credentials() {}

  /** Returns the value of the authorization header. A complaint never quotes the token. */
  public static String bearer(String token) {
    String plain = token.strip();
    if (!plain.matches("[ -~]+")) {
      throw new IllegalArgumentException("a token is one line of printable ASCII characters");
    }
    return "Bearer " + plain;
  }
}
