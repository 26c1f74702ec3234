package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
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
  private final List<Process> slowLinks = new ArrayList<>();

  Lan() throws IOException {
    hub.run("link add switch up type bridge\n", "ip", "-batch", "-");
  }

  /** Adds a switch whose link to the main one is slow, each way, and returns its name. */
  String newSlowSwitch(Duration delay, Duration jitter) throws IOException {
    String name = "slow" + slowLinks.size();
    List<String> command = new ArrayList<>(hub.prefix());
    command.addAll(
        List.of(
            "python3",
            Path.of("src/test/resources/slow_link.py").toAbsolutePath().toString(),
            name + "a",
            name + "b",
            Long.toString(delay.toMillis()),
            Long.toString(jitter.toMillis())));
    Process link = new ProcessBuilder(command).redirectErrorStream(true).start();
    slowLinks.add(link);
    assertThat(link.inputReader(UTF_8).readLine()).isEqualTo("ready");
    hub.run(
        "link add NAME up type bridge\nlink set NAMEa up master NAME\nlink set NAMEb up master switch\n"
            .replace("NAME", name),
        "ip",
        "-batch",
        "-");
    return name;
  }

  Host newHost() throws IOException {
    return newHost("switch");
  }

  Host newHost(String onSwitch) throws IOException {
    int number = hosts.size() + 1;
    Host host = new Host(new Namespace(), "10.77.0." + number, "port" + number);
    hosts.add(host);
    hub.run(
        "link add %s up master %s type veth peer name eth0 netns %d\n"
            .formatted(host.port(), onSwitch, host.namespace().pid()),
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
    slowLinks.forEach(Process::destroy);
    hub.close();
  }
}
