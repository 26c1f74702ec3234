package dev.edgewise.node.transport.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a new node needs to join, as one word to copy.
 *
 * @param endpoints the coordinator first, and then the standbys that may have taken its place
 * @param machine the name that a cloud machine must take; null in any other node's invitation
 */
public record Invitation(List<Endpoint> endpoints, String secret, @Nullable String machine) {
  private static final String PREFIX = "ew1.";
  private static final String ENDPOINT = "(\\S+:\\d{1,5}) (\\p{XDigit}{64})";
  private static final Pattern STANDBY = Pattern.compile(ENDPOINT);
  private static final Pattern CONTENT =
      Pattern.compile(ENDPOINT + " (\\p{XDigit}{64})(?: (\\S+))?((?:\n" + ENDPOINT + "){0,16})");

  /**
   * A node at which the invitation can be redeemed.
   *
   * @param address a link address
   * @param pin the fingerprint of the key of the node there, so that the secret goes to no one else
   */
  public record Endpoint(String address, String pin) {
    String text() {
      return address + " " + pin;
    }
  }

  /** Returns the endpoint of the coordinator that made it. */
  public Endpoint issuer() {
    return endpoints.get(0);
  }

  public static Invitation parse(String word) {
    // A terminal or a mail program may have wrapped it.
    String plain = word.replaceAll("\\s", "");
    try {
      Matcher parts =
          CONTENT.matcher(
              plain.startsWith(PREFIX)
                  ? new String(
                      Base64.getUrlDecoder().decode(plain.substring(PREFIX.length())), UTF_8)
                  : "");
      if (parts.matches()) {
        return new Invitation(
            Stream.concat(Stream.of(parts), STANDBY.matcher(parts.group(5)).results())
                .map(endpoint -> new Endpoint(endpoint.group(1), endpoint.group(2)))
                .toList(),
            parts.group(3),
            parts.group(4));
      }
    } catch (IllegalArgumentException notBase64) {
      // Reported below, like any other damage.
    }
    throw new IllegalArgumentException(
        "that is not a whole invitation; copy all that 'edgewise invite' printed, from '"
            + PREFIX
            + "' on");
  }

  public String toWord() {
    String text =
        issuer().text()
            + " "
            + secret
            + (machine == null ? "" : " " + machine)
            + endpoints.stream()
                .skip(1)
                .map(endpoint -> "\n" + endpoint.text())
                .collect(Collectors.joining());
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "an invitation from " + issuer().address();
  }
}
