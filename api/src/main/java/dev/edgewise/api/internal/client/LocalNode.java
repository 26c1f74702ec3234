package dev.edgewise.api.internal.client;

import dev.edgewise.api.internal.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a node that this user runs on this machine. The node leaves this beside the {@link
 * LocalToken}. Every method blocks.
 *
 * @param url where a client on this machine dials it, under a name that its certificate has
 * @param hosts the hosts, as a URL spells them, that lead to it
 * @param authorityFile its {@code ca.pem}; null without TLS
 * @param pid tells whether it still runs, since a node that is killed leaves its file behind
 */
public record LocalNode(NodeUrl url, List<String> hosts, @Nullable Path authorityFile, long pid) {
  /** Where a node with no settings listens. */
  public static final String DEFAULT_URL = "http://127.0.0.1:7700";

  public static final int DEFAULT_PORT = 7700;

  /** Returns the running node that the address leads to. */
  public static Optional<LocalNode> at(NodeUrl address, Map<String, String> environment) {
    return onPort(address.port(), environment).stream()
        .filter(node -> node.hosts.contains(address.host()) && isThisMachine(address.host()))
        .findFirst();
  }

  /** Returns the address of the node on the default port, whichever address it is bound to. */
  public static NodeUrl defaultUrl(Map<String, String> environment) {
    NodeUrl usual = NodeUrl.parse(DEFAULT_URL);
    return onPort(DEFAULT_PORT, environment).stream()
        .filter(node -> isThisMachine(node.url.host()))
        .min(Comparator.comparing(node -> !node.hosts.contains(usual.host())))
        .map(LocalNode::url)
        .orElse(usual);
  }

  /** Writes this out for clients, and returns the file. */
  public Path publish(Map<String, String> environment) throws IOException {
    Path directory = Files.createDirectories(directory(environment));
    Path draft = Files.write(Files.createTempFile(directory, "draft", ""), Json.bytes(this));
    return Files.move(
        draft, directory.resolve(url.port() + "@" + url.host()), StandardCopyOption.ATOMIC_MOVE);
  }

  private static List<LocalNode> onPort(int port, Map<String, String> environment) {
    try (Stream<Path> files = Files.list(directory(environment))) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).startsWith(port + "@"))
          .sorted()
          .flatMap(file -> read(file).stream())
          .filter(node -> ProcessHandle.of(node.pid).isPresent())
          .toList();
    } catch (IOException noneHasRun) {
      return List.of();
    }
  }

  private static Optional<LocalNode> read(Path file) {
    try {
      return Optional.of(Json.read(Files.readAllBytes(file), LocalNode.class));
    } catch (IOException | UncheckedIOException goneOrDamaged) {
      return Optional.empty();
    }
  }

  // The file may be from another machine that shares this home directory, or the name may lead to a
  // proxy.
  private static boolean isThisMachine(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress()
          || address.isAnyLocalAddress()
          || NetworkInterface.getByInetAddress(address) != null;
    } catch (IOException unknown) {
      return false;
    }
  }

  private static Path directory(Map<String, String> environment) {
    return LocalToken.directory(environment).resolve("listening");
  }
}
