package dev.edgewise.node.transport.fleet;

import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.transport.trust.StoredKey;
import java.nio.file.Path;

/** The files in a data directory's {@code fleet} folder that make a node a member. */
public final class FleetFiles {
  private final Path directory;

  public FleetFiles(Path dataDirectory) {
    this.directory = dataDirectory.resolve("fleet");
  }

  public Path directory() {
    return directory;
  }

  /** Made before enrolling, so that a request whose answer was lost can be repeated. */
  public StoredKey nodeKey() {
    return new PrivateFile<>(directory.resolve("node-key.json"), StoredKey.class)
        .readOrCreate(StoredKey::generate);
  }

  public PrivateFile<FleetKey> fleetKey() {
    return new PrivateFile<>(directory.resolve("authority.json"), FleetKey.class);
  }

  public PrivateFile<Membership> membership() {
    return new PrivateFile<>(directory.resolve("membership.json"), Membership.class);
  }
}
