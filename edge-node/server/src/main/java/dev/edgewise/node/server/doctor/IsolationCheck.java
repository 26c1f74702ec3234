package dev.edgewise.node.server.doctor;

import dev.edgewise.node.drivers.Confinement;
import dev.edgewise.node.drivers.LocalDriver;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.config.CommandSettings;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.store.DataDirectory;
import dev.edgewise.node.support.LocalFiles;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.TokenGrant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Sees whether the machine can contain commands as the settings ask. It blocks. */
public final class IsolationCheck {
  private final NodeConfig config;
  private final CommandSettings commands;

  private IsolationCheck(NodeSettings settings) {
    config = settings.node();
    commands = new CommandSettings(settings);
  }

  public static List<Finding> of(NodeSettings settings) throws IOException {
    if (!settings.node().commands() || !LocalDriver.canRunCommands()) {
      return List.of();
    }
    IsolationCheck check = new IsolationCheck(settings);
    return Stream.of(Optional.of(check.level()), check.tenants(), check.images())
        .flatMap(Optional::stream)
        .toList();
  }

  private Finding level() throws IOException {
    String level = config.isolation();
    if (DataDirectory.isInUse(config.dataDir())) {
      // This process is in another cgroup than the node, so a trial would say nothing of that.
      return Finding.ok("isolation", level + " is not tried while the node is running");
    }
    Path scratch = Files.createTempDirectory("edgewise-doctor");
    try (Confinement trial =
        Confinement.open(
            commands.driver(UUID.randomUUID().toString(), scratch),
            commands.isolation(),
            Optional.empty())) {
      return Finding.ok(
          "isolation",
          level + " can be given" + (trial.hasCgroups() ? "" : ", though with no cgroups here"));
    } catch (StartupException e) {
      return Finding.problem(
          "isolation",
          String.valueOf(e.getMessage()),
          "mend that, or lower isolation; run this as the node is run, since cgroups depend on that");
    } finally {
      LocalFiles.empty(scratch);
      Files.delete(scratch);
    }
  }

  private Optional<Finding> tenants() {
    FleetFiles files = new FleetFiles(config.dataDir());
    Stream<TokenGrant> grants;
    try {
      grants =
          files
              .membership()
              .read()
              .map(enrolled -> new FleetMember(config.name(), files, enrolled).roster().tokens())
              .orElseGet(() -> TokenStore.storedIn(files.directory()))
              .stream();
    } catch (StartupException damaged) {
      grants = Stream.empty(); // The check of the certificate reports it.
    }
    return commands
        .sharingRisk(grants.map(grant -> grant.info().tenant()))
        .map(risk -> Finding.warning("tenants", risk, "set 'isolation: sandbox'"));
  }

  private Optional<Finding> images() {
    if (!commands.asksForImages()) {
      return Optional.empty();
    }
    try {
      return commands.engine().map(IsolationCheck::answers);
    } catch (StartupException e) {
      return Optional.of(
          Finding.problem(
              "images", String.valueOf(e.getMessage()), "see docs/guides/isolation.md"));
    }
  }

  private static Finding answers(Engine engine) {
    Engine.Answer answer = engine.call("images", "--quiet");
    return answer.succeeded()
        ? Finding.ok("images", engine.label() + " answers")
        : Finding.problem(
            "images",
            answer.complaint(),
            "make '%s images' work for the node's user".formatted(engine.label()));
  }
}
