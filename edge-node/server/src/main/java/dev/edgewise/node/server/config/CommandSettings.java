package dev.edgewise.node.server.config;

import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.node.drivers.Isolation;
import dev.edgewise.node.drivers.IsolationSettings;
import dev.edgewise.node.drivers.LocalDriver;
import dev.edgewise.node.drivers.Programs;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.support.StartupException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns a node's settings into those of its drivers. */
public record CommandSettings(NodeSettings all) {
  /** Where the shipped unit keeps the settings and the admin token. */
  private static final Path SHIPPED = Path.of("/etc/edgewise");

  public LocalDriver.Settings driver(String storeId, Path dataDirectory) {
    NodeConfig config = all.node();
    return new LocalDriver.Settings(
        config.name(),
        storeId,
        dataDirectory,
        config.timeouts().killAfter(),
        config.runAs(),
        !config.gpus().isEmpty(),
        config.colocation().enabled());
  }

  /** A node that runs no commands has nothing to contain. */
  public IsolationSettings isolation() {
    NodeConfig config = all.node();
    return new IsolationSettings(
        config.commands() ? Isolation.named(config.isolation()) : Isolation.BASIC,
        config.memory(),
        config.limits().processes(),
        config.limits().workDir(),
        config.limits().minFreeDisk(),
        config.sandbox().network(),
        config.sandbox().paths().stream().map(path -> Path.of(path).normalize()).toList(),
        Stream.of(
                config.cache().secretFiles().stream(),
                Stream.of(
                    SHIPPED,
                    LocalToken.directory(System.getenv()),
                    config.dataDir(),
                    config.pluginDir()),
                Stream.ofNullable(all.file()))
            .flatMap(paths -> paths)
            .toList());
  }

  /** Throws a {@link StartupException} if the settings ask for images and the engine is absent. */
  public Optional<Engine> engine() {
    NodeConfig.Images images = all.node().images();
    if (images.engine().equals("none") || !all.node().commands()) {
      return Optional.empty();
    }
    Optional<Path> program = Programs.ofNode(images.engine());
    if (program.isEmpty() && asksForImages()) {
      throw new StartupException(
          "there is no %s on the PATH; install it, or change images.engine"
              .formatted(images.engine()));
    }
    Engine.Kind kind = Engine.Kind.valueOf(images.engine().toUpperCase(Locale.ROOT));
    return program.map(path -> new Engine(kind, path, images.flags()));
  }

  /** Returns whether the operator has said more of images than the defaults do. */
  public boolean asksForImages() {
    NodeConfig.Images images = all.node().images();
    return images.engine().equals("docker") || !images.registries().isEmpty();
  }

  /** Says what is wrong with sharing this node among the tenants, if anything. */
  public Optional<String> sharingRisk(Stream<String> tenantsWithTokens) {
    NodeConfig config = all.node();
    long tenants = // The node's own admin token is of the default tenant.
        Stream.of(
                Stream.of(Tokens.DEFAULT_TENANT),
                config.tenants().keySet().stream(),
                tenantsWithTokens)
            .flatMap(names -> names)
            .distinct()
            .count();
    return tenants > 1
            && config.commands()
            && config.slots() > 0
            && isolation().level() != Isolation.SANDBOX
        ? Optional.of(
            "%d tenants share this node with no sandbox, so each one's jobs can read the others'%s"
                .formatted(tenants, config.runAs() == null ? ", and the node's keys" : ""))
        : Optional.empty();
  }
}
