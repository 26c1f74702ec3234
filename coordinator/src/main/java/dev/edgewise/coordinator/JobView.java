package dev.edgewise.coordinator;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.support.StartupException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest jobs of every home as last seen, so that a site that is cut off is not a blank. */
final class JobView {
  private static final Logger LOG = LoggerFactory.getLogger(JobView.class);
  private static final int JOBS_PER_HOME = 200;

  private static final Queries.Recent NOTHING = new Queries.Recent(0, List.of());

  private final Path directory;
  private final Map<String, Queries.Recent> byHome = new HashMap<>();

  /** Blocks to read what was seen of the given homes before a restart. */
  JobView(Path directory, Stream<String> homes) {
    this.directory = directory;
    homes.forEach(
        home -> {
          try {
            file(home).read().ifPresent(snapshot -> byHome.put(home, snapshot));
          } catch (StartupException e) {
            LOG.warn(
                "What was last seen of {}'s jobs is unreadable, and will be fetched again", home);
          }
        });
  }

  /** Asks every home. One whose jobs have not changed answers with none. */
  Future<?> refresh(Peers peers, Calls calls, Context context) {
    List<Future<?>> fetches = new ArrayList<>();
    for (Peer peer : peers.all()) {
      String home = peer.profile().name();
      long known = byHome.getOrDefault(home, NOTHING).changes();
      fetches.add(
          calls
              .ask(home, new Queries.RecentJobs(known, JOBS_PER_HOME))
              .compose(
                  recent -> {
                    if (recent.changes() == known) {
                      return Future.succeededFuture();
                    }
                    byHome.put(home, recent);
                    return context.executeBlocking(() -> file(home).write(recent));
                  }));
    }
    return Future.join(fetches);
  }

  Queries.Listing lastSeen(String home, JobFilter filter) {
    List<Queries.Keyed> matching =
        byHome.getOrDefault(home, NOTHING).jobs().stream()
            .filter(keyed -> keyed.key() < filter.beforeKey() && filter.matches(keyed.job()))
            .toList();
    return new Queries.Listing(
        matching.stream().limit(filter.limit()).toList(), matching.size() > filter.limit());
  }

  void forget(String home, Context context) {
    byHome.remove(home);

    context.executeBlocking(() -> Files.deleteIfExists(directory.resolve(home + ".json")));
  }

  private PrivateFile<Queries.Recent> file(String home) {
    return new PrivateFile<>(directory.resolve(home + ".json"), Queries.Recent.class);
  }
}
