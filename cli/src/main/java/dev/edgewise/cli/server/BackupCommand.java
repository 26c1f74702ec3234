package dev.edgewise.cli.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.store.Backup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Copies a node's journal and keys, on the node's own machine. */
@Command(
    name = "backup",
    description = "Copy the journal and keys of a running or stopped node on this machine.",
    footer = {
      "",
      "To restore: stop the node, move the journal.* files out of its data directory, copy the"
          + " backup's contents in, and start it.",
      "%nExample:",
      "  edgewise backup --name gate-1 /mnt/backups/gate-1"
    },
    sortOptions = false)
public final class BackupCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Parameters(paramLabel = "TARGET", description = "A directory that does not exist yet.")
  @Nullable Path target;

  @Option(names = "--config", paramLabel = "FILE", description = "The node's settings.")
  @Nullable Path file;

  @Option(names = "--name", paramLabel = "NAME", description = "The node's name (default: local).")
  @Nullable String name;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Its data directory (default: ~/.edgewise/nodes/NAME).")
  @Nullable String dataDir;

  @Option(names = "--objects", description = "Also copy its uploads and the outputs of its jobs.")
  boolean objects;

  @Option(names = "--json", description = "Print what the copy holds as JSON.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    ObjectNode flags = Wire.mapper().createObjectNode().put("name", name).put("dataDir", dataDir);
    Backup.Contents contents;
    try {
      contents =
          Backup.take(
              ConfigLoader.load(file, flags, System.getenv()).node().dataDir(),
              requireNonNull(target),
              objects);
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()), e);
    }
    // Not in a method of its own, since picocli would load its parameter's class for every command.
    String summary =
        "Copied the journal%s of %s to %s (jobs: %d, unfinished: %d%s)"
            .formatted(
                contents.fleetKeys() ? " and keys" : "",
                contents.node(),
                target,
                contents.jobs(),
                contents.unfinishedJobs(),
                objects ? ", objects: " + contents.objects() : "");
    command.commandLine().getOut().println(json ? Wire.tree(contents) : summary);
    if (contents.secrets() > 0) {
      command
          .commandLine()
          .getErr()
          .println(
              "edgewise: its secrets open only with "
                  + Backup.SECRETS_KEY
                  + " from the data directory, which is not copied; keep that file somewhere else");
    }
    return 0;
  }
}
