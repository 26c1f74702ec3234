package dev.edgewise.node.support;

import static java.util.Objects.requireNonNullElse;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Host names and addresses as settings give them. Looking a name up blocks. */
public final class Hosts {
  private static final Pattern HOST = Pattern.compile("[\\w.-]{1,253}|[0-9A-Fa-f:]{2,45}");
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:\\[([0-9A-Fa-f:]+)]|([\\w.-]+)):(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  private Hosts() {}

  public static boolean isHost(String text) {
    return HOST.matcher(text).matches();
  }

  /** Reads {@code host:port} without looking the host up. */
  public static Optional<InetSocketAddress> parse(String text) {
    Matcher parts = HOST_AND_PORT.matcher(text);
    return parts.matches() && Integer.parseInt(parts.group(3)) <= MAX_PORT
        ? Optional.of(
            InetSocketAddress.createUnresolved(
                requireNonNullElse(parts.group(1), parts.group(2)),
                Integer.parseInt(parts.group(3))))
        : Optional.empty();
  }

  public static String join(String host, int port) {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** Judges a {@code host:port} by its spelling alone. */
  public static boolean isLoopback(String hostAndPort) {
    return hostAndPort.matches("(localhost|127(\\.\\d+){3}|\\[(::|(0:){7})1]):\\d+");
  }

  /** Includes the shared range 100.64.0.0/10 and IPv6's fc00::/7, which overlay networks use. */
  public static boolean isPrivate(InetAddress address) {
    byte[] bytes = address.getAddress();
    boolean overlay =
        address instanceof Inet4Address
            ? bytes[0] == 100 && (bytes[1] & 0xC0) == 64
            : (bytes[0] & 0xFE) == 0xFC;
    return overlay
        || address.isLoopbackAddress()
        || address.isSiteLocalAddress()
        || address.isLinkLocalAddress();
  }

  /** Looks up the value of a setting. */
  public static InetAddress resolve(String key, String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new StartupException(key + " names an unknown host: " + host, e);
    }
  }
}
