package dev.edgewise.api;

import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.client.LocalNode;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.Trust;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.ReadStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Submits and follows jobs over the event bus, through one node's TCP bridge.
 *
 * <ol>
 *   <li>Any thread may call it, and no call blocks. Futures complete on the caller's context.
 *   <li>A call fails with an {@link EdgewiseException}: the node's refusal, 429 if this client has
 *       too many calls open, or 503 if the node is out of reach or the connection dropped.
 *   <li>A submission whose connection breaks is sent again for half a minute, to the same node and
 *       under the same id, so it makes one job at most.
 *   <li>After a 503 it is unknown whether the node got the request. Every call is safe to repeat,
 *       {@link #submit} if the job keeps its id. The next call connects again.
 *   <li>Given several addresses, it goes on at the next when a node fails or drains. A submission
 *       still makes one job at most, and it, waits, logs and downloads outlast a takeover.
 * </ol>
 */
public final class EdgewiseClient {
  private static final Duration WAIT_PER_REQUEST = Duration.ofMinutes(1);

  private final Vertx vertx;
  private final Nodes nodes;
  private final JobStreams streams;
  private final ScheduleRequests schedules;
  private final BulkRequests bulk;

  // Twelve hexadecimal digits of a counter replace those at the end of a UUID.
  private final String idPrefix = UUID.randomUUID().toString().substring(0, 24);
  private final AtomicLong lastId = new AtomicLong(1L << 44);

  private EdgewiseClient(Vertx vertx, List<Endpoint> endpoints) {
    this.vertx = vertx;
    this.nodes = new Nodes(vertx, endpoints);
    this.streams = new JobStreams(vertx, nodes);
    this.schedules = new ScheduleRequests(nodes);
    this.bulk = new BulkRequests(nodes);
  }

  /**
   * Connects to the node that will be the home of this client's jobs. If this user runs it on this
   * machine and it serves HTTPS, the client uses that, and trusts the node's own authority.
   *
   * @param url its HTTP address, such as {@code http://127.0.0.1:7700}, or those of several nodes
   *     with commas between them
   * @throws IllegalArgumentException if the address or the token is malformed
   */
  public static Future<EdgewiseClient> connect(Vertx vertx, String url, String token) {
    List<Endpoint> typed = endpoints(url, token, null);
    var unused =
        typed.get(0).authorization(); // Refuses a malformed token now, not through the future.
    return vertx
        .executeBlocking(
            () -> typed.stream().map(EdgewiseClient::withLocalAuthority).toList(), false)
        .otherwise(typed)
        .compose(all -> open(vertx, all));
  }

  /**
   * Connects to a node that serves HTTPS.
   *
   * @param authorityPem the text of {@code ca.pem} in the data directory of that node, or of any
   *     other in its fleet. For several nodes outside a fleet, join the texts of all.
   * @throws IllegalArgumentException if the address, the token or the certificate is malformed
   */
  public static Future<EdgewiseClient> connect(
      Vertx vertx, String url, String token, String authorityPem) {
    return open(vertx, endpoints(url, token, authorityPem));
  }

  private static List<Endpoint> endpoints(String urls, String token, @Nullable String authority) {
    return NodeUrl.parseAll(urls).stream().map(url -> new Endpoint(url, token, authority)).toList();
  }

  private static Endpoint withLocalAuthority(Endpoint typed) {
    LocalNode local = LocalNode.at(typed.url(), System.getenv()).orElse(null);
    if (local == null || local.authorityFile() == null) {
      return typed;
    }
    try {
      String pem = Files.readString(local.authorityFile());
      var unused = Trust.of(pem);
      return new Endpoint(local.url(), typed.token(), pem);
    } catch (IOException | IllegalArgumentException damagedFileCountsAsNone) {
      return typed;
    }
  }

  private static Future<EdgewiseClient> open(Vertx vertx, List<Endpoint> endpoints) {
    EdgewiseClient client = new EdgewiseClient(vertx, endpoints);
    return client
        .nodes
        .repeatable(node -> node.jobs().open())
        .map(client)
        .onFailure(failure -> client.close());
  }

  /**
   * Completes once the job is on its home's disk. A job without an id gets a unique one, which a
   * failure's message names.
   */
  public Future<Job> submit(JobSpec job) {
    return submit(job, Duration.ZERO);
  }

  /** Submits a job and completes when it is final, in one request if that is soon. */
  public Future<Job> run(JobSpec job) {
    return submit(job, WAIT_PER_REQUEST)
        .compose(
            seen ->
                seen.state().isFinal()
                    ? Future.succeededFuture(seen)
                    : awaitFinal(seen.id(), seen.home()));
  }

  private Future<Job> submit(JobSpec job, Duration hold) {
    // Consecutive ids share a page of the journal's index, so they are cheaper than random ones.
    String id = job.id() == null ? idPrefix + Long.toHexString(lastId.incrementAndGet()) : job.id();
    JobSpec named = job.id() == null ? job.withId(id) : job;
    return nodes
        .submit(
            List.of(named),
            "job",
            named,
            node -> node.jobs().request(BridgeClient.SUBMIT, id, named, hold).map(List::of))
        .map(accepted -> accepted.get(0));
  }

  private Future<Job> request(String address, JobQuery query, Duration hold) {
    return nodes.repeatable(node -> node.jobs().request(address, query.id(), query, hold));
  }

  /** Returns the job as it stands now. */
  public Future<Job> get(String id) {
    return request(BridgeClient.GET, new JobQuery(id, null, null, null), Duration.ZERO);
  }

  /** Completes when the job is final, however long that takes and whether or not it succeeded. */
  public Future<Job> awaitFinal(String id) {
    return awaitFinal(id, null);
  }

  private Future<Job> awaitFinal(String id, @Nullable String home) {
    Promise<Job> outcome = Promise.promise();
    awaitFinal(new JobQuery(id, home, null, WAIT_PER_REQUEST), outcome);
    return outcome.future();
  }

  private void awaitFinal(JobQuery query, Promise<Job> outcome) {
    nodes
        .outlasting(() -> request(BridgeClient.GET, query, WAIT_PER_REQUEST))
        .onFailure(outcome::fail)
        .onSuccess(
            job -> {
              if (job.state().isFinal()) {
                outcome.complete(job);
              } else {
                awaitFinal(new JobQuery(job.id(), job.home(), null, WAIT_PER_REQUEST), outcome);
              }
            });
  }

  /** Cancels the job, unless it is already final, and returns it. */
  public Future<Job> cancel(String id) {
    return request(BridgeClient.CANCEL, new JobQuery(id, null, null, null), Duration.ZERO);
  }

  /**
   * Submits jobs that are accepted all together or not at all, and returns them in an order in
   * which each comes after those that it needs. Each needs an id. Sending them again is safe.
   */
  public Future<List<Job>> submitPipeline(String name, List<JobSpec> steps) {
    return bulk.submit(name, steps);
  }

  /** Cancels the selected jobs that are unfinished, and returns how many they were. */
  public Future<Long> cancelAll(JobSelection selection) {
    return bulk.cancel(selection);
  }

  /** Completes when none of the selected jobs is unfinished, and counts them by state. */
  public Future<Map<JobState, Long>> awaitAll(JobSelection selection) {
    return bulk.await(selection, "30s", counts -> {});
  }

  /** Like {@link #awaitAll(JobSelection)}, and also gives the counts about once a second. */
  public Future<Map<JobState, Long>> awaitAll(
      JobSelection selection, Consumer<Map<JobState, Long>> progress) {
    return bulk.await(selection, "1s", progress);
  }

  /**
   * Runs again the selected jobs that failed, and those that were cancelled as a result. Returns
   * the ids of the new jobs.
   */
  public Future<List<String>> rerun(JobSelection selection) {
    return bulk.rerun(selection);
  }

  /** Like {@link #rerun(JobSelection)}, for one job or array that has not succeeded. */
  public Future<List<String>> rerun(Job job) {
    return bulk.rerun(job);
  }

  /** Returns one page of jobs, newest first. */
  public Future<Page<Job>> list(JobSelection selection) {
    return nodes.repeatable(node -> node.reads().list(selection));
  }

  /**
   * Opens the output that the job's latest attempt has written so far.
   *
   * <p>The stream starts when its handler is set, and the node sends no faster than it is read. It
   * calls either its end handler, or its exception handler with a 503. To leave it early, set its
   * handler to null. Until one of these happens it holds a connection.
   */
  public Future<ReadStream<Buffer>> logs(String id) {
    return streams.logs(id, false);
  }

  /** Like {@link #logs}, but the stream goes on, through later attempts, until the job is final. */
  public Future<ReadStream<Buffer>> followLogs(String id) {
    return streams.logs(id, true);
  }

  /**
   * Opens the changes of the selected jobs. Every change after the future completes is in the
   * stream, or within a gap that a {@link JobEvent.Type#MISSED} event names.
   *
   * <p>The stream starts when its handler is set, is sent no faster than it is read, and has no
   * end. It resumes by itself if the node is away for up to half a minute, and otherwise calls its
   * exception handler. To leave it, set its handler to null.
   *
   * @param ids narrows the selection to these jobs, if any are given
   * @throws IllegalArgumentException if the selection has a limit, or the ids are more than 100
   */
  public Future<ReadStream<JobEvent>> watch(JobSelection selection, String... ids) {
    return streams.events(selection.events(List.of(ids)));
  }

  /**
   * Stores a file at the node, and returns its SHA-256 for {@link JobInput#uploaded}. A file that
   * cannot be opened fails with Vert.x's own exception.
   */
  public Future<String> upload(Path file) {
    return nodes.upload(file);
  }

  /** Saves one of the outputs that a job has {@link Job#produced}, whole or not at all. */
  public Future<Void> download(Job job, String output, Path file) {
    return nodes.outlasting(
        () -> nodes.repeatable(node -> node.files().download(job, output, file)));
  }

  /**
   * Submits a copy of the job for each node that could run it, under the id {@code ID.NODE}. The
   * job needs an id, and sending it again only adds the copies that are missing.
   */
  public Future<Page<Job>> submitToEveryNode(JobSpec job) {
    return schedules.submitToEveryNode(job);
  }

  /**
   * Completes once the schedule is on the node's disk. Adding the same again changes nothing, and
   * other content under a name that is taken fails with 409.
   *
   * @throws IllegalArgumentException unless the name is 1 to 48 letters, digits or {@code . _ -}
   */
  public Future<Schedule> addSchedule(String name, ScheduleSpec schedule) {
    return schedules.add(name, schedule);
  }

  /** Returns the schedules that the token may see, at every home in reach, as one page. */
  public Future<Page<Schedule>> schedules() {
    return schedules.list();
  }

  /** Removes a schedule, and returns it as it stood. The jobs that it has submitted go on. */
  public Future<Schedule> removeSchedule(String name) {
    return schedules.remove(name);
  }

  /**
   * Stores every file in a directory, and returns them as inputs under the name, with their modes.
   * It fails with an {@link IllegalArgumentException} if there is none, or a link leads out.
   */
  public Future<List<JobInput>> uploadDirectory(String name, Path directory) {
    return FileTransfers.uploadDirectory(vertx, name, directory, nodes::upload);
  }

  /** Saves all that a job has {@link Job#produced} in a directory, each file under its own path. */
  public Future<Void> downloadAll(Job job, Path directory) {
    return nodes.outlasting(
        () -> nodes.repeatable(node -> node.files().downloadAll(job, directory)));
  }

  /** Fails the open calls and all later ones. Jobs go on running. */
  public Future<Void> close() {
    return nodes.close();
  }
}
