package dev.edgewise.node.drivers;

import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Commands run as the node's user, in directories under its data directory. */
record OwnAccount(Path workDir) implements Account {

  @Override
  public Path newDirectory(RunId run) throws IOException {
    return Files.createDirectories(workDir.resolve(run.toString()));
  }

  @Override
  public InputStream read(Path file) throws IOException {
    return Files.newInputStream(file);
  }

  @Override
  public Map<String, String> nodeEnvironment() {
    return System.getenv();
  }

  @Override
  public ProcessGroup start(List<String> command, Map<String, String> environment, Path directory)
      throws IOException {
    return ProcessGroup.start(List.of(), command, environment, directory);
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
