package dev.edgewise.node.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.EdgewiseException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Checks the bearer token of a request. */
public final class Tokens {
  private static final String SCHEME = "Bearer ";
  private static final Caller ADMIN = new Caller("default");

  private final byte[] adminToken;

  public Tokens(String adminToken) {
    this.adminToken = adminToken.getBytes(UTF_8);
  }

  /** Takes the value of an {@code Authorization} header, and throws a 401 unless it is valid. */
  public Caller identify(@Nullable String authorization) {
    if (authorization == null
        || !authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw new EdgewiseException(401, "send the header 'Authorization: Bearer TOKEN'");
    }
    if (!MessageDigest.isEqual(
        authorization.substring(SCHEME.length()).strip().getBytes(UTF_8), adminToken)) {
      throw new EdgewiseException(401, "this node does not accept that token");
    }
    return ADMIN;
  }
}
