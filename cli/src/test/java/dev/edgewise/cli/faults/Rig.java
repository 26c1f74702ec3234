package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.edgewise.api.Job;
import dev.edgewise.cli.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** Node processes from the release archive, and the ledger of their jobs. */
final class Rig implements AutoCloseable {
  static final String TOKEN = UUID.randomUUID().toString();

  final Ledger ledger;
  final Installation installation;

  private final Path scratch;
  private final List<Victim> nodes = new ArrayList<>();
  private final List<Relay> relays = new ArrayList<>();

  Rig(Path scratch) throws IOException, InterruptedException {
    this.scratch = scratch;
    installation = new Installation(scratch);
    ledger = new Ledger(scratch.resolve("ledger"));
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMinutes(Scale.of(2, 10)))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(assertion);
  }

  /** Prints a figure for docs/benchmarks.md. No test judges speed. */
  static void report(String what, long sinceNanos) {
    System.out.printf("measured: %s in %.1f s%n", what, (System.nanoTime() - sinceNanos) / 1e9);
  }

  static void awaitAllSeeAll(Victim... nodes) {
    Stream.of(nodes).forEach(node -> node.awaitSees(nodes));
  }

  /** Describes a node on loopback. The settings are lines of its config file. */
  Victim node(String name, String... settings) throws IOException {
    return add(
        name, settings, List.of(installation.launcher.toString(), "node", "--cluster-port=0"));
  }

  Victim coordinator(String name, String... settings) throws IOException {
    return add(
        name,
        settings,
        List.of(
            installation.launcher.toString(), "coordinator", "--cluster-port=0", "--link-port=0"));
  }

  /** Describes a {@code node} or {@code coordinator} on a host. Its API stays on loopback there. */
  Victim on(Lan.Host host, String verb, String name, String... settings) throws IOException {
    List<String> command = new ArrayList<>(host.namespace().prefix());
    command.addAll(
        List.of(
            installation.launcher.toString(),
            verb,
            "--cluster-bind=" + host.address(),
            "--cluster-port=5701"));
    Victim node = add(name, settings, command);
    relays.add(node.reachIn(host.namespace()));
    return node;
  }

  private Victim add(String name, String[] settings, List<String> command) throws IOException {
    Victim node =
        new Victim(
            name,
            String.join("\n", settings),
            command,
            Files.createDirectory(scratch.resolve(name)),
            ledger);
    nodes.add(node);
    return node;
  }

  /** Runs a verb against a node. */
  Installation.Result run(Victim node, String... arguments)
      throws IOException, InterruptedException {
    return installation.run(node.asTarget(), "", arguments);
  }

  /** Waits until no job is unfinished, holds the node's list against the ledger, and returns it. */
  List<Job> checkLedger(Victim node) {
    AtomicReference<List<Job>> listed = new AtomicReference<>();
    eventually(
        () -> {
          assertThat(node.api.page("limit=1&state=queued").items()).isEmpty();
          listed.set(node.api.jobs());
          assertThat(ledger.breaches(listed.get())).isEqualTo(Ledger.Breaches.NONE);
        });
    return listed.get();
  }

  @Override
  public void close() throws IOException {
    nodes.forEach(Victim::kill);
    for (Relay relay : relays) {
      relay.close();
    }
    installation.close();
  }
}
