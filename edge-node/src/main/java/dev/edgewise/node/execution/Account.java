package dev.edgewise.node.execution;

import dev.edgewise.node.protocol.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The user that commands run as, and the working directories that go with it. All calls block. */
sealed interface Account permits OwnAccount, OtherAccount {
  /** Returns where the working directories are made. */
  Path workDir();

  /** Makes an empty directory that the user can work in. */
  Path newDirectory(RunId run) throws IOException;

  /** Returns the variables of the node's own environment as that user would have them. */
  Map<String, String> nodeEnvironment();

  ProcessGroup start(List<String> command, Map<String, String> environment, Path directory)
      throws IOException;

  void remove(Path directory);

  /** Removes the directories that an earlier start of this node left. */
  void removeLeftovers();
}
