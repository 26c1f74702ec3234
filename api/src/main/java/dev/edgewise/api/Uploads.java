package dev.edgewise.api;

import dev.edgewise.api.internal.client.BoundedConcurrency;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The files that a client has uploaded, so that they can follow their jobs to another node. */
final class Uploads {
  private static final int MAX_REMEMBERED = 20_000;
  private static final int AT_ONCE = 4;

  private record Upload(Path file, Set<NodeClient> at) {}

  private final Map<String, Upload> oldestFirst = new LinkedHashMap<>(); // Guarded by this.

  synchronized void remember(String sha256, Path file, NodeClient node) {
    Upload upload = new Upload(file, ConcurrentHashMap.newKeySet());
    upload.at().add(node);
    oldestFirst.remove(sha256);
    oldestFirst.put(sha256, upload);
    if (oldestFirst.size() > MAX_REMEMBERED) {
      oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }
  }

  /** A file that cannot be opened any more is passed over. If it is needed, the node says so. */
  Future<Void> copyTo(NodeClient node, List<JobSpec> jobs) {
    return BoundedConcurrency.run(
        missingAt(node, jobs),
        AT_ONCE,
        upload ->
            node.files()
                .upload(upload.file())
                .map(sha256 -> upload.at().add(node))
                .recover(
                    failure ->
                        failure instanceof EdgewiseException
                            ? Future.failedFuture(failure)
                            : Future.succeededFuture(false)));
  }

  private synchronized List<Upload> missingAt(NodeClient node, List<JobSpec> jobs) {
    return jobs.stream()
        .flatMap(job -> job.inputs().stream())
        .filter(input -> input.url() == null)
        .map(JobInput::sha256)
        .distinct()
        .flatMap(sha256 -> Stream.ofNullable(oldestFirst.get(sha256)))
        .filter(upload -> !upload.at().contains(node))
        .toList();
  }
}
