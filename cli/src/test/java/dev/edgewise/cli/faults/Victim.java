package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.NodeInfo;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.node.support.LocalFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A node process that a test may kill, freeze, and start again on the same data directory. */
final class Victim {
  final String name;
  final Path directory;
  final Api api;

  private final List<String> command;
  private final String yaml;
  private volatile NodeProcess process;
  private volatile URI url;
  private Supplier<String> reachedAt = () -> url.toString();

  Victim(String name, String yaml, List<String> command, Path directory, Ledger ledger) {
    this.name = name;
    this.yaml = yaml;
    this.command = new ArrayList<>(command);
    this.directory = directory;
    this.api = new Api(() -> reachedAt.get(), ledger);
  }

  /** Sends the test's requests through a new relay, which the caller closes. */
  Relay reachIn(Namespace namespace) throws IOException {
    Relay relay = new Relay(namespace, () -> url.getPort());
    reachedAt = relay::url;
    return relay;
  }

  Victim withLibraryLog() {
    command.addAll(0, List.of("env", "EDGEWISE_LIBRARY_LOG_LEVEL=info"));
    return this;
  }

  Victim withVariable(String variable, String value) {
    command.addAll(0, List.of("env", variable + "=" + value));
    return this;
  }

  Victim on(FakeClock clock) {
    clock.variables().forEach((variable, value) -> command.add(0, variable + "=" + value));
    command.add(0, "env");
    return this;
  }

  Victim launch(String... flags) throws IOException {
    // A flag that is given here replaces the default of its name.
    List<String> names = Stream.of(flags).map(flag -> flag.split("=", 2)[0] + "=").toList();
    process =
        new NodeProcess(
            Stream.concat(
                    command.stream().filter(word -> names.stream().noneMatch(word::startsWith)),
                    Stream.of(flags))
                .toList(),
            new LocalFleet.Member(name, yaml),
            directory,
            Rig.TOKEN);
    return this;
  }

  Victim awaitReady() throws IOException, InterruptedException {
    process.awaitReady();
    url = URI.create(process.url());
    return this;
  }

  Victim start(String... flags) throws IOException, InterruptedException {
    return launch(flags).awaitReady();
  }

  NodeProcess process() {
    return process;
  }

  String joinFlag() {
    return "--join=" + process.clusterAddress();
  }

  String invitationFlag(String site) throws IOException, InterruptedException {
    return "--invitation="
        + api.post("/v1/fleet/invitations", Map.of("site", site)).get("invitation").asText();
  }

  void kill() {
    if (process != null) {
      process.kill();
    }
  }

  /**
   * Kills it, and empties its disk as a dead box's would be. Its jobs' processes die with the box.
   */
  void destroy() throws IOException {
    List<ProcessHandle> jobs =
        ProcessHandle.of(process.pid()).stream().flatMap(ProcessHandle::descendants).toList();
    kill();
    jobs.forEach(ProcessHandle::destroyForcibly);
    LocalFiles.empty(directory.resolve("data"));
  }

  /** Returns the variables that send a verb to it. */
  Map<String, String> asTarget() {
    return Map.of("EDGEWISE_URL", reachedAt.get(), "EDGEWISE_TOKEN", Rig.TOKEN);
  }

  /** Waits until its standby holds a complete copy, and returns that node's name. */
  String awaitStandby() throws IOException, InterruptedException {
    Rig.eventually(() -> assertThat(api.self().copies()).as("copies at " + name).isEqualTo(2));
    return api.self().standby();
  }

  void signal(String signal) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder(
                    "sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid()))
                .start()
                .waitFor())
        .isZero();
  }

  void awaitSees(Victim... up) {
    List<String> names = Stream.of(up).map(node -> node.name).toList();
    Rig.eventually(
        () ->
            assertThat(api.nodesUp())
                .as("up at " + name)
                .extracting(NodeInfo::name)
                .hasSameElementsAs(names));
  }
}
