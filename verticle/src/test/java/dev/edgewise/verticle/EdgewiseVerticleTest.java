package dev.edgewise.verticle;

import static dev.edgewise.verticle.Deployments.SUBMIT;
import static dev.edgewise.verticle.Deployments.TOKEN;
import static dev.edgewise.verticle.Deployments.awaitNoThreadsBut;
import static dev.edgewise.verticle.Deployments.config;
import static dev.edgewise.verticle.Deployments.deploy;
import static dev.edgewise.verticle.Deployments.eventually;
import static dev.edgewise.verticle.Deployments.http;
import static dev.edgewise.verticle.Deployments.refusal;
import static dev.edgewise.verticle.Deployments.run;
import static dev.edgewise.verticle.Deployments.shout;
import static dev.edgewise.verticle.Deployments.threads;
import static dev.edgewise.verticle.Deployments.verticle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSelection;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import io.vertx.junit5.VertxTestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** One deployment serves all tests, and must leave nothing behind after them. */
@ExtendWith(VertxExtension.class)
@Timeout(120)
class EdgewiseVerticleTest {
  private static final List<Throwable> UNCAUGHT = new CopyOnWriteArrayList<>();
  private static final EdgewiseVerticle NODE = verticle();

  @TempDir static Path directory;
  private static Set<Thread> threadsBefore;
  private static String deployment;

  @BeforeAll
  static void deployNode(Vertx vertx) {
    vertx.exceptionHandler(UNCAUGHT::add);
    threadsBefore = threads();
    deployment = deploy(vertx, NODE, config(directory, "north")).await();
  }

  @AfterAll
  static void undeployingLeavesNoThreadAndAnswersThoseWhoWait(Vertx vertx) {
    JsonObject stuck = shout("a").put("id", "stuck").put("requires", JsonObject.of("gpu", "yes"));
    vertx.eventBus().request(SUBMIT, stuck).await();
    Future<?> waiting =
        vertx.eventBus().request("edgewise.jobs.get", JsonObject.of("id", "stuck", "wait", "1m"));

    vertx.undeploy(deployment).await();

    assertThat(refusal(waiting).failureCode()).isEqualTo(503);
    assertThat(refusal(run(vertx, shout("a"))).failureType()).isEqualTo(ReplyFailure.NO_HANDLERS);
    assertThatThrownBy(NODE::url).hasMessageContaining("not deployed");
    // The application's Vert.x starts these when first needed. LifeCycleTest closes it too.
    awaitNoThreadsBut(threadsBefore, "vert.x-(eventloop|acceptor|internal-blocking|worker).*");
    assertThat(UNCAUGHT).isEmpty();
  }

  @Test
  void jsonIsSubmittedWithoutAToken(Vertx vertx, VertxTestContext test) {
    JsonObject json = shout("hi").put("id", "plain");

    vertx
        .eventBus()
        .<JsonObject>request("edgewise.jobs.submit", json)
        .andThen(
            test.succeeding(
                answer ->
                    test.verify(() -> assertThat(answer.headers().get("status")).isEqualTo("202"))))
        .compose(
            accepted ->
                vertx
                    .eventBus()
                    .<JsonObject>request(
                        "edgewise.jobs.get", JsonObject.of("id", "plain", "wait", "25s")))
        .map(answer -> Job.fromJson(answer.body()))
        .onComplete(
            test.succeeding(
                job ->
                    test.verify(
                        () -> {
                          assertThat(job.result().asText()).isEqualTo("HI");
                          test.completeNow();
                        })));
  }

  @Test
  void eventsAreReadAPageAtATime(Vertx vertx) {
    JsonObject wanted = JsonObject.of("ids", List.of("watched"), "states", List.of("succeeded"));
    JsonObject first =
        vertx.eventBus().<JsonObject>request("edgewise.jobs.events", wanted).await().body();
    wanted.put("cursor", first.getString("cursor")).put("wait", "20s");
    run(vertx, shout("hi").put("id", "watched")).await();

    JsonObject page =
        vertx.eventBus().<JsonObject>request("edgewise.jobs.events", wanted).await().body();
    assertThat(page.getJsonArray("events").getJsonObject(0).getJsonObject("job").getString("id"))
        .isEqualTo("watched");
  }

  @Test
  void aJobSpecIsAnsweredWithAJob(Vertx vertx) {
    // Large enough to be read off the loop, on a thread that must end too.
    JobSpec spec = JobSpec.handler("shout").payload("a".repeat(100_000)).build();

    Job job = (Job) Deployments.<Object>run(vertx, spec).await();

    assertThat(job.result().asText()).isEqualTo("A".repeat(100_000));
  }

  @Test
  void aMistakeIsRefusedAsOverHttp(Vertx vertx) {
    assertThat(refusal(run(vertx, shout("a").put("wieght", 2)))).hasMessageContaining("wieght");
    assertThat(refusal(run(vertx, "text")).failureCode()).isEqualTo(400);
  }

  @Test
  void aTokenIsJudgedAndThePortsNeedOne(Vertx vertx) {
    String reader =
        http(vertx, HttpMethod.POST, NODE.url() + "/v1/tokens", "{\"role\": \"read\"}")
            .getString("token");

    assertThat(refusal(submitWith(vertx, "Bearer guess")).failureCode()).isEqualTo(401);
    assertThat(refusal(submitWith(vertx, "")).failureCode()).isEqualTo(401);
    assertThat(refusal(submitWith(vertx, "Bearer " + reader)).failureCode()).isEqualTo(403);
    assertThat(submitWith(vertx, "Bearer " + TOKEN).await().body().getString("home"))
        .isEqualTo("north");
    assertThat(
            catchThrowableOfType(
                    EdgewiseException.class,
                    EdgewiseClient.connect(vertx, NODE.url(), "guess")::await)
                .status())
        .isEqualTo(401);
  }

  @Test
  void theAuditTrailSaysThatARequestCameFromInside(Vertx vertx) {
    run(vertx, shout("a").put("id", "audited")).await();

    eventually(
        () ->
            assertThat(
                    http(vertx, HttpMethod.GET, NODE.url() + "/v1/audit", null)
                        .getJsonArray("items"))
                .map(JsonObject.class::cast)
                .filteredOn(entry -> "audited".equals(entry.getString("target")))
                .map(entry -> entry.getJsonObject("by"))
                .containsExactly(
                    JsonObject.of(
                        "token", "none", "role", "admin", "tenant", "default", "via", "process")));
  }

  @Test
  void aSecondNodeOnTheSameVertxIsRefused(Vertx vertx) {
    assertThatThrownBy(deploy(vertx, verticle(), config(directory, "south"))::await)
        .hasMessageContaining("already runs a node");
    assertThat(run(vertx, shout("a")).await().getString("home")).isEqualTo("north");
  }

  @Test
  void theClientListsJobsPageByPage(Vertx vertx) {
    EdgewiseClient client = EdgewiseClient.connect(vertx, NODE.url(), TOKEN).await();
    for (String id : List.of("first", "second", "third")) {
      client
          .submit(JobSpec.handler("absent").id(id).build())
          .compose(job -> client.cancel(id))
          .await();
    }
    JobSelection cancelled = JobSelection.all().state(JobState.CANCELLED).home("north").limit(2);

    Page<Job> newest = client.list(cancelled).await();
    Page<Job> rest = client.list(cancelled.cursor(newest.next())).await();

    assertThat(newest.items()).map(Job::id).containsExactly("third", "second");
    assertThat(rest.items()).map(Job::id).containsExactly("first");
    assertThat(rest.next()).isNull();
    client.close().await();
  }

  @Test
  void theClientFollowsACommandsLogToItsEnd(Vertx vertx) throws IOException {
    EdgewiseClient client = EdgewiseClient.connect(vertx, NODE.url(), TOKEN).await();
    String input = client.upload(Files.writeString(directory.resolve("in"), "one\n")).await();
    Path gate = directory.resolve("gate");
    String script = "cat in; until [ -e \"$0\" ]; do sleep 0.02; done; echo two";
    client
        .submit(
            JobSpec.command("sh", "-c", script, gate.toString())
                .id("talk")
                .input(JobInput.uploaded("in", input))
                .build())
        .await();
    List<Buffer> heard = new CopyOnWriteArrayList<>();
    Promise<Void> end = Promise.promise();

    client
        .followLogs("talk")
        .await()
        .handler(heard::add)
        .endHandler(end::complete)
        .exceptionHandler(end::fail);

    eventually(() -> assertThat(text(heard)).isEqualTo("one\n"));
    assertThat(end.future().isComplete()).isFalse();
    Files.createFile(gate);
    end.future().await();
    assertThat(text(heard)).isEqualTo("one\ntwo\n");
    assertThat(catchThrowableOfType(EdgewiseException.class, client.logs("nobody")::await).status())
        .isEqualTo(404);
    client.close().await();
  }

  private static String text(List<Buffer> pieces) {
    return String.join("", pieces.stream().map(Buffer::toString).toList());
  }

  private static Future<Message<JsonObject>> submitWith(Vertx vertx, String authorization) {
    return vertx
        .eventBus()
        .request(
            SUBMIT, shout("a"), new DeliveryOptions().addHeader("authorization", authorization));
  }
}
