package dev.edgewise.cli.server;

import dev.edgewise.api.internal.client.LocalNode;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.Hosts;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tells the clients on a node's own machine how to reach it. */
final class LocalAddress {
  private LocalAddress() {}

  /** Returns what withdraws the address again. */
  static Runnable publish(NodeConfig config, String announcedUrl, PrintWriter err) {
    boolean tls = announcedUrl.startsWith("https:");
    int port = Integer.parseInt(announcedUrl.substring(announcedUrl.lastIndexOf(':') + 1));
    if (!tls && port != LocalNode.DEFAULT_PORT) {
      return () -> {}; // Clients must give --url anyway, and need no certificate.
    }
    try {
      Path file = describe(config, tls, port).publish(System.getenv());
      return file.toFile()::delete;
    } catch (IOException unwritable) {
      if (tls) {
        err.println("edgewise: local clients will need --url and --ca-file: " + unwritable);
      }
      return () -> {};
    }
  }

  private static LocalNode describe(NodeConfig config, boolean tls, int port) {
    InetAddress bound = Hosts.resolve("bind", config.bind());
    String host = bound.isAnyLocalAddress() ? "127.0.0.1" : config.bind();
    List<String> hosts = new ArrayList<>(List.of(host, bound.getHostAddress()));
    hosts.addAll(config.hostNames());
    if (bound.isAnyLocalAddress()) {
      hosts.addAll(config.certificateHosts());
      hosts.addAll(List.of("::", "::1"));
    } else if (bound.equals(InetAddress.getLoopbackAddress())) {
      hosts.add("localhost");
    }
    return new LocalNode(
        new NodeUrl(tls, inUrl(host), port),
        hosts.stream().map(LocalAddress::inUrl).distinct().toList(),
        tls ? config.dataDir().toAbsolutePath().resolve("ca.pem") : null,
        ProcessHandle.current().pid());
  }

  private static String inUrl(String host) {
    return (host.contains(":") ? "[" + host + "]" : host).toLowerCase(Locale.ROOT);
  }
}
