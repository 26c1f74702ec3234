package dev.edgewise.cli.faults;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Emulated hosts on one switch, each a namespace. None has a route to the machine's network. */
final class Lan implements AutoCloseable {
  /** A machine, and the switch's port that it is plugged into. */
  record Host(Namespace namespace, String address, String port) {}

  private final Namespace hub = new Namespace();
  private final List<Host> hosts = new ArrayList<>();

  Lan() throws IOException {
    hub.run("link add switch up type bridge\n", "ip", "-batch", "-");
  }

  Host newHost() throws IOException {
    int number = hosts.size() + 1;
    Host host = new Host(new Namespace(), "10.77.0." + number, "port" + number);
    hosts.add(host);
    hub.run(
        "link add %s up master switch type veth peer name eth0 netns %d\n"
            .formatted(host.port(), host.namespace().pid()),
        "ip",
        "-batch",
        "-");
    host.namespace()
        .run(
            "address add %s/24 dev eth0\nlink set eth0 up\n".formatted(host.address()),
            "ip",
            "-batch",
            "-");
    return host;
  }

  /** Silently drops every frame between these hosts and the others. */
  void cutOff(Host... side) throws IOException {
    String ports = Stream.of(side).map(Host::port).collect(Collectors.joining(", ", "{ ", " }"));
    hub.run(
        """
        table bridge cut {
          chain forward {
            type filter hook forward priority 0
            iifname PORTS oifname != PORTS drop
            iifname != PORTS oifname PORTS drop
          }
        }
        """
            .replace("PORTS", ports),
        "nft",
        "-f",
        "-");
  }

  void heal() throws IOException {
    hub.run("table bridge cut\ndelete table bridge cut\n", "nft", "-f", "-");
  }

  @Override
  public void close() throws IOException {
    for (Host host : hosts) {
      host.namespace().close();
    }
    hub.close();
  }
}
