package dev.edgewise.api;

import dev.edgewise.api.internal.client.Target;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpMethod;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The client's requests about many jobs at once. */
final class BulkRequests {
  private static final String RERUNS = "/v1/reruns";

  private record Pipeline(String name, List<JobSpec> jobs) {}

  private record Jobs(List<Job> items) {}

  private record Counts(Map<String, Long> counts, List<String> unreachable) {}

  private record NewJob(String id) {}

  private record Rerun(List<NewJob> items, Map<String, String> failures) {}

  private final Nodes nodes;

  BulkRequests(Nodes nodes) {
    this.nodes = nodes;
  }

  Future<List<Job>> submit(String name, List<JobSpec> jobs) {
    Pipeline pipeline = new Pipeline(name, jobs);
    return nodes.submit(
        jobs,
        "pipeline",
        pipeline,
        node ->
            node.http()
                .call(HttpMethod.POST, "/v1/pipelines", pipeline, Jobs.class)
                .map(Jobs::items));
  }

  Future<Long> cancel(JobSelection selection) {
    return counts(HttpMethod.DELETE, selection.onBulkRoute("/v1/jobs"))
        .map(counts -> counts.getOrDefault(JobState.CANCELLED, 0L));
  }

  /** The node holds each answer for that long, while any of the jobs is unfinished. */
  Future<Map<JobState, Long>> await(
      JobSelection selection, String hold, Consumer<Map<JobState, Long>> progress) {
    Promise<Map<JobState, Long>> outcome = Promise.promise();
    await(selection.onBulkRoute("/v1/job-counts").with("wait", hold), progress, outcome);
    return outcome.future();
  }

  private void await(
      Target route, Consumer<Map<JobState, Long>> progress, Promise<Map<JobState, Long>> outcome) {
    nodes
        .outlasting(() -> counts(HttpMethod.GET, route))
        .andThen(answer -> Optional.ofNullable(answer.result()).ifPresent(progress))
        .onFailure(outcome::fail)
        .onSuccess(
            counts -> {
              if (counts.keySet().stream().allMatch(JobState::isFinal)) {
                outcome.complete(counts);
              } else {
                await(route, progress, outcome);
              }
            });
  }

  Future<List<String>> rerun(JobSelection selection) {
    return rerun(selection.onBulkRoute(RERUNS));
  }

  Future<List<String>> rerun(Job job) {
    return rerun(
        new Target(RERUNS)
            .with("ids", job.id())
            .with("home", job.home())
            .with("tenant", job.tenant()));
  }

  private Future<List<String>> rerun(Target route) {
    return nodes
        .once(List.of(), node -> node.http().call(HttpMethod.POST, route.text(), null, Rerun.class))
        .map(
            made -> {
              if (!made.failures().isEmpty()) {
                throw new EdgewiseException(
                    503, "nothing was run again at these homes: " + made.failures());
              }
              return made.items().stream().map(NewJob::id).toList();
            });
  }

  private Future<Map<JobState, Long>> counts(HttpMethod method, Target route) {
    return nodes
        .repeatable(node -> node.http().call(method, route.text(), null, Counts.class))
        .map(
            answer -> {
              if (!answer.unreachable().isEmpty()) {
                throw new EdgewiseException(
                    503,
                    "jobs may go on at these homes, which did not answer: "
                        + String.join(", ", answer.unreachable()));
              }
              Map<JobState, Long> counts = new EnumMap<>(JobState.class);
              answer.counts().forEach((state, count) -> counts.put(JobState.named(state), count));
              return Collections.unmodifiableMap(counts);
            });
  }
}
