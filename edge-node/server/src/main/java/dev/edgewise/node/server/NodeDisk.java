package dev.edgewise.node.server;

import dev.edgewise.api.JobHandler;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.drivers.Handlers;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.store.DataDirectory;
import dev.edgewise.node.store.JournalFile;
import dev.edgewise.node.transport.fleet.FleetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * What a node takes from its disk before anything listens, so that a refusal disturbs no other
 * node.
 */
record NodeDisk(
    Path directory,
    Handlers handlers,
    JournalFile journal,
    JournalFile.Identity journalId,
    JobLogs logs,
    ContentStores content,
    FleetFiles fleet) {
  /** Locks the data directory and opens what is in it. It blocks. */
  static NodeDisk open(NodeConfig config, List<JobHandler> ownHandlers, Teardown teardown)
      throws IOException {
    Path directory = teardown.keep(DataDirectory.lock(config.dataDir())).path();
    UnpackDirectory.clear(directory);
    Handlers handlers = Handlers.load(config.pluginDir(), config.speed()).with(ownHandlers);
    JournalFile journal = teardown.keep(JournalFile.open(directory));
    return new NodeDisk(
        directory,
        handlers,
        journal,
        journal.claim(config.name(), Instant.now()),
        new JobLogs(
            directory.resolve("logs"),
            config.limits().logSize().bytes(),
            config.limits().logsTotal().bytes()),
        ContentStores.open(config.content(directory)),
        new FleetFiles(directory));
  }
}
