package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.format.Durations;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A node's routes as blocking calls, for any thread. */
final class NodeApi {
  private static final int MAX_PAGE = 1_000;
  private static final Duration WAIT_PER_REQUEST = Duration.ofSeconds(30);
  private static final Duration OUTAGE_TOLERATED = Duration.ofSeconds(30);
  private static final Duration OUTAGE_POLL = Duration.ofMillis(500);

  private final NodeHttp http;

  /** A job's id, and its home and tenant if known. */
  record JobRef(String id, @Nullable String home, @Nullable String tenant) {
    static JobRef of(Job job) {
      return new JobRef(job.id(), job.home(), job.tenant());
    }
  }

  NodeApi(NodeHttp http) {
    this.http = http;
  }

  /** Submits a job that has its id, and goes on trying for as long as the node is full. */
  Job submit(JobSpec job, Consumer<String> whenFull) throws InterruptedException {
    byte[] json = Wire.bytes(job);
    return onceThereIsRoom(() -> http.call("POST", "/v1/jobs", json, Job.class), whenFull);
  }

  /** Returns a batch's parts, and goes on trying for as long as the node is full. */
  List<Job> submit(Batch batch, Consumer<String> whenFull) throws InterruptedException {
    Page<?> parts = onceThereIsRoom(() -> post("/v1/batches", batch, Page.class), whenFull);
    return parts.items().stream().map(part -> Wire.mapper().convertValue(part, Job.class)).toList();
  }

  boolean stores(String sha256) {
    return http.exists("/v1/objects/" + sha256);
  }

  /** Returns the checksum of what the node has stored. */
  String upload(Path file, Consumer<String> whenFull) throws InterruptedException {
    return onceThereIsRoom(() -> http.upload("/v1/objects", file, StoredObject.class), whenFull)
        .sha256();
  }

  InputStream output(JobRef job, String name) {
    return http.stream(target(job, "/outputs/" + escape(name)).toString());
  }

  private static <T> T onceThereIsRoom(Supplier<T> request, Consumer<String> whenFull)
      throws InterruptedException {
    while (true) {
      try {
        return request.get();
      } catch (NodeHttp.Full full) {
        whenFull.accept(full.getMessage() + "; waiting for room");
        Thread.sleep(full.retryAfter.toMillis());
      }
    }
  }

  Job get(JobRef job) {
    return http.call("GET", target(job, "").toString(), null, Job.class);
  }

  /** Returns when the job is final or the time is up. */
  Job get(JobRef job, Duration wait) {
    return http.call(
        "GET", target(job, "").with("wait", Durations.format(wait)).toString(), null, Job.class);
  }

  /** Waits through a short outage too, since the job survives its home's restart. */
  Job awaitFinal(Job known) throws InterruptedException {
    Job job = known;
    long failedPolls = 0;
    while (!job.state().isFinal()) {
      try {
        job = get(JobRef.of(job), WAIT_PER_REQUEST);
        failedPolls = 0;
      } catch (NodeHttp.Full full) {
        Thread.sleep(full.retryAfter.toMillis());
      } catch (EdgewiseException e) {
        if (!e.isRetryable() || ++failedPolls > OUTAGE_TOLERATED.dividedBy(OUTAGE_POLL)) {
          throw new EdgewiseException(
              e.status(),
              "lost sight of job " + job.id() + ", which may still run: " + e.getMessage());
        }
        Thread.sleep(OUTAGE_POLL.toMillis());
      }
    }
    return job;
  }

  Job cancel(JobRef job) {
    return http.call("DELETE", target(job, "").toString(), null, Job.class);
  }

  InputStream logs(JobRef job, boolean follow) {
    return http.stream(target(job, "/logs").with("follow", follow).toString());
  }

  Explanation explain(JobRef job) {
    return http.call("GET", target(job, "/explain").toString(), null, Explanation.class);
  }

  Page<Job> jobs(
      @Nullable JobState state, @Nullable String home, @Nullable String tenant, int limit) {
    Target list =
        new Target("/v1/jobs")
            .with("state", state == null ? null : state.label())
            .with("home", home)
            .with("tenant", tenant);
    return collect(list, limit, Job.class);
  }

  Page<NodeInfo> nodes() {
    return collect(new Target("/v1/nodes"), Integer.MAX_VALUE, NodeInfo.class);
  }

  JsonNode instance(@Nullable Integer limit) {
    return http.call(
        "GET", new Target("/v1/instance").with("limit", limit).toString(), null, JsonNode.class);
  }

  BridgeSocket bridge() throws IOException {
    return http.bridge();
  }

  <T> T read(String route, Class<T> answer) {
    return http.call("GET", route, null, answer);
  }

  <T> T post(String route, Object body, Class<T> answer) {
    return http.call("POST", route, Wire.bytes(body), answer);
  }

  <T> T delete(String route, Class<T> answer) {
    return http.call("DELETE", route, null, answer);
  }

  private <T> Page<T> collect(Target list, int limit, Class<T> type) {
    List<T> items = new ArrayList<>();
    Set<String> unreachable = new TreeSet<>();
    String cursor = null;
    do {
      Target next =
          list.with("limit", Math.min(limit - items.size(), MAX_PAGE)).with("cursor", cursor);
      Page<?> page = http.call("GET", next.toString(), null, Page.class);
      page.items().forEach(item -> items.add(Wire.mapper().convertValue(item, type)));
      unreachable.addAll(page.unreachable());
      cursor = page.next();
    } while (cursor != null && items.size() < limit);
    return new Page<>(items, cursor, List.copyOf(unreachable));
  }

  private static Target target(JobRef job, String rest) {
    return new Target("/v1/jobs/" + escape(job.id()) + rest)
        .with("home", job.home())
        .with("tenant", job.tenant());
  }

  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** A path with its query. */
  private record Target(String text) {
    Target with(String parameter, @Nullable Object value) {
      String separator = text.contains("?") ? "&" : "?";
      return value == null
          ? this
          : new Target(text + separator + parameter + "=" + escape(value.toString()));
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
