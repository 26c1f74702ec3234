package dev.edgewise.node.server;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.content.InputDirectories;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.drivers.LocalDriver;
import dev.edgewise.node.drivers.Workspaces;
import dev.edgewise.node.model.node.Containment;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.EventLoop;
import java.io.IOException;

/** What runs attempts on this machine, put together from the node's settings. Opening it blocks. */
final class Execution {
  private final NodeConfig config;
  private final LocalDriver.Settings settings;
  private final NodeDisk disk;
  private final Teardown teardown;

  /** The parts that the core is given. */
  record Started(Driver<Assignment> driver, InputDirectories directories, Images images) {}

  /** Throws a {@link StartupException} if the machine cannot give what the settings ask. */
  Execution(NodeConfig config, NodeDisk disk, Teardown teardown) {
    this.config = config;
    this.disk = disk;
    this.teardown = teardown;
    this.settings =
        new LocalDriver.Settings(
            config.name(),
            disk.journalId().store(),
            disk.directory(),
            config.timeouts().killAfter(),
            config.runAs(),
            !config.gpus().isEmpty());
  }

  boolean runsCommands() {
    return config.commands() && LocalDriver.canRunCommands();
  }

  Containment containment() {
    return Containment.NONE;
  }

  Started start(Workspaces.Keeper outputs, EventLoop loop, Tokens tokens) {
    Workspaces workspaces = new Workspaces(settings, outputs);
    LocalDriver driver =
        teardown.keep(new LocalDriver(settings, disk.handlers(), disk.logs(), workspaces, loop));
    return new Started(
        driver,
        inputsIn(workspaces),
        new Images() {
          @Override
          public ImageStock stock() {
            return ImageStock.EMPTY;
          }

          @Override
          public void fetch(ImageName image, Reply<Boolean> here) {
            loop.later(() -> here.refuse(new EdgewiseException(400, "this node runs no images")));
          }
        });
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
