package dev.edgewise.node.drivers;

import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.drivers.cgroup.Cgroup;
import dev.edgewise.node.drivers.cgroup.JobCgroups;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.drivers.image.LocalImages;
import dev.edgewise.node.model.run.Assignment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts a node's containers, and removes those that a crash left. All calls block. */
final class Containers {
  private final Engine engine;
  private final LocalDriver.Settings node;
  private final IsolationSettings settings;
  private final Optional<JobCgroups> cgroups;
  private final String prefix;

  /**
   * A file that is made with the first container. Without it, a start need not look for leftovers.
   */
  private final Path everUsedMarker;

  Containers(
      Engine engine,
      LocalDriver.Settings node,
      IsolationSettings settings,
      Optional<JobCgroups> cgroups) {
    this.engine = engine;
    this.node = node;
    this.settings = settings;
    // Docker's daemon makes its cgroups where the node has no say.
    this.cgroups = cgroups.filter(unused -> engine.kind() == Engine.Kind.PODMAN);
    prefix = "edgewise-" + node.storeId() + "-";
    everUsedMarker = node.dataDir().resolve("containers");
  }

  RunningCommand start(
      Assignment assignment, ImageName image, Launch command, List<Integer> gpus, Account account)
      throws IOException {
    String id =
        LocalImages.idOf(engine, image)
            .orElseThrow(() -> new IOException(node.node() + " no longer has the image " + image));
    if (!Files.exists(everUsedMarker)) {
      Files.write(everUsedMarker, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.SYNC);
    }
    String name = prefix + assignment.run().toString().replaceAll("[^\\w.-]", "_");
    ContainerFlags flags = new ContainerFlags(engine, settings, name, node.storeId());
    flags.workIn(command.directory(), account.ids());
    flags.limit(assignment.spec());
    Map<String, String> variables = new HashMap<>(command.environment());

    if (!gpus.isEmpty()) {
      flags.use(gpus);
      DeviceVariables.renumber(variables, gpus);
    }
    cgroups.ifPresent(all -> flags.beneath(all.asParentOfContainer(name)));
    Launch launch =
        flags.run(
            id,
            new Launch(command.line(), variables, command.directory()),
            RunMarker.value(node.storeId(), assignment.run()));
    Runnable removeParent =
        () -> cgroups.ifPresent(all -> all.removeParentsOfContainers(name::equals));
    if (cgroups.isEmpty()) {
      return new Container(engine, name, ProcessTree.start(launch), Optional.empty(), removeParent);
    }
    try {
      Cgroup parent = cgroups.get().forContainer(name);
      ProcessTree client = ProcessTree.start(launch.inCgroup(cgroups.get().forEngine()));
      return new Container(engine, name, client, Optional.of(parent), removeParent);
    } catch (IOException e) {
      removeParent.run();
      throw e;
    }
  }

  void removeLeftovers() {
    if (Files.exists(everUsedMarker)) {
      Container.removeAll(engine, node.storeId());
      cgroups.ifPresent(all -> all.removeParentsOfContainers(name -> name.startsWith(prefix)));
    }
  }
}
