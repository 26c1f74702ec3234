package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.OutageTimer;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.client.Unanswered;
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
 * The routes of a node, or of any of several, as blocking calls for any thread. A new route needs
 * no method here: use {@link #read}, {@link #ask}, {@link #post}, {@link #put} or {@link #delete}.
 */
public final class NodeApi {
  /** How many requests at once keep their connections for the next. */
  public static final int MAX_CONNECTIONS = 32;

  private static final int MAX_PAGE = 1_000;
  private static final Duration WAIT_PER_REQUEST = Duration.ofSeconds(30);
  private static final Duration RESTART_TOLERATED = Duration.ofSeconds(30);

  private final BlockingNodes nodes;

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
    this(List.of(node));
  }

  /** Uses the first, and goes on at the next when one fails. */
  public NodeApi(List<Endpoint> nodes) {
    this.nodes = new BlockingNodes(nodes);
  }

  public boolean hasSeveralNodes() {
    return nodes.hasSeveral();
  }

  /** Submits a job that has its id, and goes on trying for as long as the node is full. */
  public Job submit(JobSpec job, Consumer<String> whenFull) throws InterruptedException {
    byte[] json = Wire.bytes(job);
    return nodes.submit(
        http -> http.call("POST", "/v1/jobs", json, Job.class),
        (http, sentTo) -> jobsIn(resubmit(http, new Resubmission(sentTo, job, null))).get(0),
        whenFull);
  }

  /** Returns a batch's parts, and goes on trying for as long as the node is full. */
  public List<Job> submit(Batch batch, Consumer<String> whenFull) throws InterruptedException {
    return jobsIn(onceThereIsRoom(() -> post("/v1/batches", batch, Page.class), whenFull));
  }

  /** Returns a pipeline's jobs, and goes on trying for as long as the node is full. */
  public List<Job> submit(Pipeline pipeline, Consumer<String> whenFull)
      throws InterruptedException {
    byte[] json = Wire.bytes(pipeline);
    return nodes.submit(
        http -> jobsIn(http.call("POST", "/v1/pipelines", json, Page.class)),
        (http, sentTo) -> jobsIn(resubmit(http, new Resubmission(sentTo, null, pipeline))),
        whenFull);
  }

  private static Page<?> resubmit(BlockingHttp http, Resubmission again) {
    return http.call("POST", Failover.ROUTE, Wire.bytes(again), Page.class);
  }

  private static List<Job> jobsIn(Page<?> page) {
    return page.items().stream().map(job -> Wire.mapper().convertValue(job, Job.class)).toList();
  }

  /** Returns a job's copies for every node, and goes on trying for as long as the node is full. */
  public Page<Job> submitToEveryNode(JobSpec job, Consumer<String> whenFull)
      throws InterruptedException {
    Page<?> copies = onceThereIsRoom(() -> post("/v1/every-node", job, Page.class), whenFull);
    return new Page<>(jobsIn(copies), null, copies.unreachable());
  }

  /** Returns once the version has been tried, which may take minutes. */
  public FunctionInfo.Deployed deploy(String name, FunctionSpec function, Consumer<String> whenFull)
      throws InterruptedException {
    byte[] json = Wire.bytes(function);
    return onceThereIsRoom(
        () ->
            nodes.once(
                http ->
                    http.callWithoutTimeout(
                        "PUT", "/v1/functions/" + name, json, FunctionInfo.Deployed.class)),
        whenFull);
  }

  /**
   * Posts a payload to the route of a call that has its id, and opens the answer.
   *
   * @param journalled if false, the call may run twice, and so need not wait for a node that died
   */
  public InputStream call(
      Target route,
      boolean journalled,
      String contentType,
      byte[] payload,
      Consumer<String> whenFull)
      throws InterruptedException {
    return nodes.submit(
        http -> http.exchange(route.text(), contentType, payload),
        (http, sentTo) ->
            http.exchange(
                route.with(Failover.SENT_TO, journalled ? sentTo : null).text(),
                contentType,
                payload),
        whenFull);
  }

  /** Uploads a file of that checksum, unless the node has it. */
  public void store(String sha256, Path file, Consumer<String> whenFull)
      throws InterruptedException {
    onceThereIsRoom(
        () -> {
          nodes.store(sha256, file);
          return true;
        },
        whenFull);
  }

  /** Opens one of a job's files, and goes on trying for as long as the node is busy. */
  public InputStream output(Job job, JobOutput file) throws InterruptedException {
    Supplier<BlockingHttp.Opened> open =
        () -> {
          try {
            return stream(Target.object(file.sha256(), job.home(), job.tenant()));
          } catch (EdgewiseException fromAnOlderNodeOrDroppedOrMoved) {
            return stream(target(JobRef.of(job), "/outputs/" + Target.escape(file.name())));
          }
        };
    return hasSeveralNodes()
        ? new ResumedStream(() -> outlasting(open))
        : onceThereIsRoom(open, busy -> {}).body();
  }

  static <T> T onceThereIsRoom(Supplier<T> request, Consumer<String> whenFull)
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

  /** Like {@link #get(JobRef)}, for the start of a wait: it outlasts the takeover of the home. */
  public Job getToWaitFor(JobRef job) throws InterruptedException {
    try {
      return get(job);
    } catch (EdgewiseException e) {
      if (e.status() != 503 || Unanswered.caused(e)) {
        throw e;
      }
      return outlasting(() -> get(job));
    }
  }

  /** Waits through an outage too, since the job survives its home's restart or takeover. */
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
    try {
      return outlasting(request);
    } catch (EdgewiseException e) {
      throw new EdgewiseException(
          e.status(), "lost sight of " + followed + ", which may still run: " + e.getMessage());
    }
  }

  private <T> T outlasting(Supplier<T> request) throws InterruptedException {
    OutageTimer outage = new OutageTimer();
    while (true) {
      try {
        return onceThereIsRoom(request, full -> {});
      } catch (EdgewiseException e) {
        // No takeover helps a client whose only node is away.
        boolean alone = !hasSeveralNodes() && Unanswered.caused(e);
        if (!e.isRetryable()
            || !outage.isShorterThan(alone ? RESTART_TOLERATED : Failover.MAX_OUTAGE)) {
          throw e;
        }
        Thread.sleep(Failover.PAUSE.toMillis());
      }
    }
  }

  public Job cancel(JobRef job) {
    return delete(target(job, "").text(), Job.class);
  }

  public InputStream logs(JobRef job, boolean follow) {
    Target log = target(job, "/logs").with("follow", follow);
    if (!hasSeveralNodes()) {
      return stream(log).body();
    }
    // Only an unfinished job is worth waiting out an outage for; a final one's worker may be gone.
    return new ResumedStream(
        () ->
            outlasting(() -> get(job)).state().isFinal() || !follow
                ? onceThereIsRoom(() -> stream(log), busy -> {})
                : outlasting(() -> stream(log)));
  }

  private BlockingHttp.Opened stream(Target target) {
    return nodes.repeatable(http -> http.stream(target.text()));
  }

  public Explanation explain(JobRef job) {
    return read(target(job, "/explain").text(), Explanation.class);
  }

  public Page<NodeInfo> nodes() {
    return collect(new Target("/v1/nodes"), Integer.MAX_VALUE, NodeInfo.class);
  }

  public <T> T read(String route, Class<T> answer) {
    return nodes.repeatable(http -> http.call("GET", route, null, answer));
  }

  /** Like {@link #post}, for a request that is safe to send to several nodes. */
  public <T> T ask(String route, Object body, Class<T> answer) {
    return nodes.repeatable(http -> http.call("POST", route, Wire.bytes(body), answer));
  }

  public <T> T post(String route, Object body, Class<T> answer) {
    return nodes.once(http -> http.call("POST", route, Wire.bytes(body), answer));
  }

  public <T> T put(String route, Object body, Class<T> answer) {
    return nodes.once(http -> http.call("PUT", route, Wire.bytes(body), answer));
  }

  /** Sends the bare value, not JSON. */
  public <T> T putSecret(String route, SecretValue value, Class<T> answer) {
    return nodes.once(http -> http.call("PUT", route, value.bytes(), answer));
  }

  public <T> T delete(String route, Class<T> answer) {
    return nodes.repeatable(http -> http.call("DELETE", route, null, answer));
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
