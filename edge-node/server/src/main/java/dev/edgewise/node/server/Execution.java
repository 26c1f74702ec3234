package dev.edgewise.node.server;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.content.InputDirectories;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.drivers.Confinement;
import dev.edgewise.node.drivers.LocalDriver;
import dev.edgewise.node.drivers.LocalInstances;
import dev.edgewise.node.drivers.Workspaces;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.drivers.image.LocalImages;
import dev.edgewise.node.model.node.Containment;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.config.CommandSettings;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What runs attempts on this machine, put together from the node's settings. Opening it blocks. */
final class Execution {
  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);
  private static final long TENANT_CHECK_MICROS = 1_000_000;

  private final NodeConfig config;
  private final CommandSettings commands;
  private final LocalDriver.Settings settings;
  private final NodeDisk disk;
  private final Teardown teardown;
  private final Confinement confinement;
  private final Optional<Engine> engine;

  /** The parts that the core is given. */
  record Started(
      Driver<Assignment> driver,
      InstanceDriver instances,
      InputDirectories directories,
      Images images) {}

  /** Throws a {@link StartupException} if the machine cannot give what the settings ask. */
  Execution(NodeSettings all, NodeDisk disk, Teardown teardown) throws IOException {
    this.config = all.node();
    this.disk = disk;
    this.teardown = teardown;
    commands = new CommandSettings(all);
    settings = commands.driver(disk.journalId().store(), disk.directory());
    Optional<Engine> found = commands.engine();
    confinement = teardown.keep(Confinement.open(settings, commands.isolation(), found));
    Optional<String> objection =
        found.isEmpty() ? Optional.empty() : confinement.objection(found.get());
    if (objection.isPresent() && commands.asksForImages()) {
      throw new StartupException("cannot run images with limits: " + objection.get());
    }
    objection.ifPresent(why -> LOG.info("This node runs no images: {}", why));
    engine = found.filter(unused -> objection.isEmpty() && runsCommands());
  }

  boolean runsCommands() {
    return config.commands() && LocalDriver.canRunCommands();
  }

  Containment containment() {
    return new Containment(
        !config.sandbox().network(),
        engine.isPresent(),
        config.images().registries().stream().map(ImageName::prefix).toList());
  }

  Started start(Workspaces.OutputStore outputs, EventLoop loop, Tokens tokens) {
    Workspaces workspaces =
        new Workspaces(settings, confinement, outputs, config.limits().objects().bytes());
    LocalDriver driver =
        teardown.keep(
            new LocalDriver(settings, disk.handlers(), disk.logs(), workspaces, confinement, loop));
    LocalImages images =
        teardown.keep(new LocalImages(config.name(), engine, containment(), loop, loop));
    loop.execute(images::keepListing);
    loop.execute(() -> warnOnceIfShared(loop, tokens));
    LocalInstances instances =
        teardown.keep(new LocalInstances(driver, disk.logs(), workspaces, outputs, loop.context()));
    return new Started(driver, instances, inputsIn(workspaces), images);
  }

  // A second tenant may come with any new token.
  private void warnOnceIfShared(Loop loop, Tokens tokens) {
    commands
        .sharingRisk(tokens.issued().stream().map(Admin.TokenInfo::tenant))
        .ifPresentOrElse(
            risk -> LOG.warn("{}. Set 'isolation: sandbox'", risk),
            () -> loop.after(TENANT_CHECK_MICROS, () -> warnOnceIfShared(loop, tokens)));
  }

  private static InputDirectories inputsIn(Workspaces workspaces) {
    return new InputDirectories() {
      @Override
      public void prepare(Assignment assignment, Filler filler) throws IOException {
        workspaces.prepare(assignment, filler::fill);
      }

      @Override
      public void discard(Assignment assignment) {
        workspaces.discard(assignment);
      }
    };
  }
}
