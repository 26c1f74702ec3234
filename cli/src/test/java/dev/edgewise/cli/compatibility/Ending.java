package dev.edgewise.cli.compatibility;

import java.io.IOException;

/** How the release leaves a data directory to the new build. */
enum Ending {
  STOP,
  KILL,
  /** The release backs the running node up, and that replaces its journal and its fleet. */
  BACKUP;

  void end(Rig rig, Node node) throws IOException, InterruptedException {
    switch (this) {
      case STOP -> node.stop();
      case KILL -> node.kill();
      case BACKUP -> {
        String backup = node.directory.resolve("backup").toString();
        rig.verb(rig.released, node, "backup", "--data-dir=" + node.data, backup);
        node.kill();
        String restore = "rm -rf \"$0\"/journal.* \"$0/fleet\"; cp -a \"$1/.\" \"$0/\"";
        rig.run(rig.process("sh", "-ec", restore, node.data.toString(), backup)).output();
      }
    }
  }
}
