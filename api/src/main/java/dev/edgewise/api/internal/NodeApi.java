package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Durations;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's routes as blocking calls, for any thread. A new route needs no method here: use {@link
 * #read}, {@link #post}, {@link #put} or {@link #delete}.
 */
public final class NodeApi {
  /** How many requests at once keep their connections for the next. */
  public static final int MAX_CONNECTIONS = 32;

  private static final int MAX_PAGE = 1_000;
  private static final Duration WAIT_PER_REQUEST = Duration.ofSeconds(30);
  private static final Duration OUTAGE_TOLERATED = Duration.ofSeconds(30);
  private static final Duration OUTAGE_POLL = Duration.ofMillis(500);

  private final BlockingHttp http;

  /** A job's id, and its home and tenant if known. */
  public record JobRef(String id, @Nullable String home, @Nullable String tenant) {
    public static JobRef of(Job job) {
      return new JobRef(job.id(), job.home(), job.tenant());
    }
  }

  /** The node is full, and asks for the same request again later. */
  public static final class Full extends RuntimeException {
    private final Duration retryAfter;

    Full(String detail, Duration retryAfter) {
      super(detail);
      this.retryAfter = retryAfter;
    }
  }

  public NodeApi(Endpoint node) {
    this.http = new BlockingHttp(node);
  }

  /** Submits a job that has its id, and goes on trying for as long as the node is full. */
  public Job submit(JobSpec job, Consumer<String> whenFull) throws InterruptedException {
    byte[] json = Wire.bytes(job);
    return onceThereIsRoom(() -> http.call("POST", "/v1/jobs", json, Job.class), whenFull);
  }

  /** Returns a batch's parts, and goes on trying for as long as the node is full. */
  public List<Job> submit(Batch batch, Consumer<String> whenFull) throws InterruptedException {
    return submitAll("/v1/batches", batch, whenFull);
  }

  /** Returns a pipeline's jobs, and goes on trying for as long as the node is full. */
  public List<Job> submit(Pipeline pipeline, Consumer<String> whenFull)
      throws InterruptedException {
    return submitAll("/v1/pipelines", pipeline, whenFull);
  }

  private List<Job> submitAll(String route, Object body, Consumer<String> whenFull)
      throws InterruptedException {
    Page<?> parts = onceThereIsRoom(() -> post(route, body, Page.class), whenFull);
    return parts.items().stream().map(part -> Wire.mapper().convertValue(part, Job.class)).toList();
  }

  /** Returns a job's copies for every node, and goes on trying for as long as the node is full. */
  public Page<Job> submitToEveryNode(JobSpec job, Consumer<String> whenFull)
      throws InterruptedException {
    Page<?> copies = onceThereIsRoom(() -> post("/v1/every-node", job, Page.class), whenFull);
    return new Page<>(
        copies.items().stream().map(copy -> Wire.mapper().convertValue(copy, Job.class)).toList(),
        null,
        copies.unreachable());
  }

  /** Returns once the version has been tried, which may take minutes. */
  public FunctionInfo.Deployed deploy(String name, FunctionSpec function, Consumer<String> whenFull)
      throws InterruptedException {
    byte[] json = Wire.bytes(function);
    return onceThereIsRoom(
        () -> http.callPatiently("PUT", "/v1/functions/" + name, json, FunctionInfo.Deployed.class),
        whenFull);
  }

  /** Posts a payload to the route of a call that has its id, and opens the answer. */
  public InputStream call(
      Target route, String contentType, byte[] payload, Consumer<String> whenFull)
      throws InterruptedException {
    return onceThereIsRoom(() -> http.exchange(route.text(), contentType, payload), whenFull);
  }

  public boolean stores(String sha256) {
    return http.exists("/v1/objects/" + sha256);
  }

  /** Returns the checksum of what the node has stored. */
  public String upload(Path file, Consumer<String> whenFull) throws InterruptedException {
    return onceThereIsRoom(() -> http.upload("/v1/objects", file, StoredObject.class), whenFull)
        .sha256();
  }

  public InputStream output(JobRef job, String name) {
    return http.stream(target(job, "/outputs/" + Target.escape(name)).text());
  }

  /** Opens one of a job's files, and goes on trying for as long as the node is busy. */
  public InputStream output(Job job, JobOutput file) throws InterruptedException {
    Target object = Target.object(file.sha256(), job.home(), job.tenant());
    return onceThereIsRoom(
        () -> {
          try {
            return http.stream(object.text());
          } catch (EdgewiseException fromAnOlderNodeOrDropped) {
            return output(JobRef.of(job), file.name());
          }
        },
        busy -> {});
  }

  private static <T> T onceThereIsRoom(Supplier<T> request, Consumer<String> whenFull)
      throws InterruptedException {
    while (true) {
      try {
        return request.get();
      } catch (Full full) {
        whenFull.accept(full.getMessage() + "; waiting for room");
        Thread.sleep(full.retryAfter.toMillis());
      }
    }
  }

  public Job get(JobRef job) {
    return read(target(job, "").text(), Job.class);
  }

  /** Returns when the job is final or the time is up. */
  public Job get(JobRef job, Duration wait) {
    return read(target(job, "").with("wait", Durations.format(wait)).text(), Job.class);
  }

  /** Waits through a short outage too, since the job survives its home's restart. */
  public Job awaitFinal(Job known) throws InterruptedException {
    Job job = known;
    while (!job.state().isFinal()) {
      JobRef latest = JobRef.of(job);
      job = outlastingOutages("job " + job.id(), () -> get(latest, WAIT_PER_REQUEST));
    }
    return job;
  }

  /** Repeats a request while the node is full or briefly away. The words say what it follows. */
  public <T> T outlastingOutages(String followed, Supplier<T> request) throws InterruptedException {
    long failedPolls = 0;
    while (true) {
      try {
        return request.get();
      } catch (Full full) {
        Thread.sleep(full.retryAfter.toMillis());
      } catch (EdgewiseException e) {
        if (!e.isRetryable() || ++failedPolls > OUTAGE_TOLERATED.dividedBy(OUTAGE_POLL)) {
          throw new EdgewiseException(
              e.status(), "lost sight of " + followed + ", which may still run: " + e.getMessage());
        }
        Thread.sleep(OUTAGE_POLL.toMillis());
      }
    }
  }

  public Job cancel(JobRef job) {
    return delete(target(job, "").text(), Job.class);
  }

  public InputStream logs(JobRef job, boolean follow) {
    return http.stream(target(job, "/logs").with("follow", follow).text());
  }

  public Explanation explain(JobRef job) {
    return read(target(job, "/explain").text(), Explanation.class);
  }

  public Page<NodeInfo> nodes() {
    return collect(new Target("/v1/nodes"), Integer.MAX_VALUE, NodeInfo.class);
  }

  public <T> T read(String route, Class<T> answer) {
    return http.call("GET", route, null, answer);
  }

  public <T> T post(String route, Object body, Class<T> answer) {
    return http.call("POST", route, Wire.bytes(body), answer);
  }

  public <T> T put(String route, Object body, Class<T> answer) {
    return http.call("PUT", route, Wire.bytes(body), answer);
  }

  /** Sends the bare value, not JSON. */
  public <T> T putSecret(String route, SecretValue value, Class<T> answer) {
    return http.call("PUT", route, value.bytes(), answer);
  }

  public <T> T delete(String route, Class<T> answer) {
    return http.call("DELETE", route, null, answer);
  }

  /** Reads the pages of a list, up to so many items. */
  public <T> Page<T> collect(Target list, int limit, Class<T> type) {
    List<T> items = new ArrayList<>();
    Set<String> unreachable = new TreeSet<>();
    String cursor = null;
    do {
      Target next =
          list.with("limit", Math.min(limit - items.size(), MAX_PAGE)).with("cursor", cursor);
      Page<?> page = read(next.text(), Page.class);
      page.items().forEach(item -> items.add(Wire.mapper().convertValue(item, type)));
      unreachable.addAll(page.unreachable());
      cursor = page.next();
    } while (cursor != null && items.size() < limit);
    return new Page<>(items, cursor, List.copyOf(unreachable));
  }

  private static Target target(JobRef job, String rest) {
    return Target.job(job.id(), job.home(), job.tenant(), rest);
  }
}
