package dev.edgewise.node.drivers;

import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Commands run as the node's user, in directories under its data directory. */
record OwnAccount(Path workDir) implements Account {
  private static final Path SELF = Path.of("/proc/self");

  static boolean isRoot() throws IOException {
    return Files.getAttribute(SELF, "unix:uid").equals(0);
  }

  @Override
  public Path newDirectory(RunId run) throws IOException {
    return Files.createDirectories(workDir.resolve(run.toString()));
  }

  @Override
  public InputStream read(Path file, Path pinned) throws IOException {
    return Files.newInputStream(pinned);
  }

  @Override
  public Map<String, String> nodeEnvironment() {
    return System.getenv();
  }

  @Override
  public String ids() throws IOException {
    return Files.getAttribute(SELF, "unix:uid") + ":" + Files.getAttribute(SELF, "unix:gid");
  }

  @Override
  public Launch asUser(Launch launch) {
    return launch;
  }

  @Override
  public void remove(Path directory) {
    WorkDirectories.remove(directory);
  }

  @Override
  public void removeFile(Path file) throws IOException {
    Files.delete(file);
  }

  @Override
  public void removeLeftovers() {
    WorkDirectories.reset(workDir);
  }
}
