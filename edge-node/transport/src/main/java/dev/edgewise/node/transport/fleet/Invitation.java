package dev.edgewise.node.transport.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a new node needs to join, as one word to copy.
 *
 * @param address the coordinator's link address
 * @param machine the name that a cloud machine must take; null in any other node's invitation
 * @param pin the fingerprint of the coordinator's key, so that the secret goes to no one else
 */
public record Invitation(String address, String pin, String secret, @Nullable String machine) {
  private static final String PREFIX = "ew1.";
  private static final Pattern CONTENT =
      Pattern.compile("(\\S+:\\d{1,5}) (\\p{XDigit}{64}) (\\p{XDigit}{64})(?: (\\S+))?");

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
        return new Invitation(parts.group(1), parts.group(2), parts.group(3), parts.group(4));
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
    return PREFIX
        + Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(
                (String.join(" ", address, pin, secret) + (machine == null ? "" : " " + machine))
                    .getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "an invitation from " + address;
  }
}
