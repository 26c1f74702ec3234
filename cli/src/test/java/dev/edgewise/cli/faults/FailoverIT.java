package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.cli.Installation;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.ReadStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Clients with several addresses, while the nodes that they talk to fail. */
@Timeout(600)
class FailoverIT {
  @TempDir Path scratch;
  private final Vertx vertx = Vertx.vertx();
  private Rig rig;
  private Ledger ledger;
  private Victim a;
  private Victim b;
  private Victim c;

  @BeforeEach
  void startSite() throws Exception {
    rig = new Rig(scratch);
    ledger = rig.ledger;
    a = rig.node("a", "slots: 2").start();
    b = rig.node("b", "slots: 2").launch(a.joinFlag());
    c = rig.node("c", "slots: 2").launch(a.joinFlag());
    Rig.awaitAllSeeAll(a, b.awaitReady(), c.awaitReady());
  }

  @AfterEach
  void stop() throws IOException {
    vertx.close().await();
    rig.close();
  }

  @Test
  void runSurvivesALostAnswerAndThenTheDeathOfTheNodeThatItTalksTo() throws Exception {
    try (LosingProxy toA = new LosingProxy(a, true)) {
      Installation.Running run = runHeld("held", toA.url() + "," + urls(b, c));
      Rig.eventually(() -> assertThat(run.out()).isEqualTo("before\n"));
      b.kill();
      ledger.release("held");

      assertThat(run.finish())
          .returns(3, Installation.Result::exitCode)
          .returns("before\nafter\n", Installation.Result::out);
    }
    assertThat(c.api.job("held").home()).isEqualTo("a");
    assertThat(ledger.starts("held")).hasSize(1);
  }

  @Test
  void clientsOutlastTheTakeoverOfTheirHome() throws Exception {
    Rig.eventually(() -> a.api.submit(ledger.job("copied", ":").copies(2)));
    for (Victim other : List.of(b, c)) {
      other.api.submit(ledger.job("namesake", ":").env("AT", other.name));
    }
    Installation.Running run = runHeld("held", urls(a, b, c));
    EdgewiseClient client = EdgewiseClient.connect(vertx, urls(a, b, c), Rig.TOKEN).await();
    Future<Job> ended = client.run(heldOn("b", "namesake").build());
    Rig.eventually(() -> assertThat(run.out()).isEqualTo("before\n"));
    Rig.eventually(() -> assertThat(ledger.starts("namesake")).hasSize(3));
    Path input = Files.writeString(scratch.resolve("input"), "words");

    Installation.Running unsent;
    try (LosingProxy toA = new LosingProxy(a, false, a::kill)) {

      unsent =
          start(
              toA.url() + "," + urls(c),
              "run",
              "--json",
              "--input",
              "in=" + input,
              "--require",
              "node=c",
              "--",
              "cat",
              "in");
      Rig.eventually(() -> assertThat(toA.sawSubmission()).isTrue());
    }
    ledger.release("held", "namesake");

    assertThat(run.finish())
        .returns(3, Installation.Result::exitCode)
        .returns("before\nafter\n", Installation.Result::out);
    assertThat(ended.await()).returns("namesake@a", Job::id).returns(3, Job::exitCode);
    assertThat(unsent.finish().succeeded().json().get("home").asText())
        .isEqualTo(ended.await().home());
    assertThat(ledger.starts("held")).hasSize(1);
    assertThat(c.api.jobs()).hasSize(6);
  }

  @Test
  void clientsLeaveAFrozenNode() throws Exception {
    a.api.submit(held("held"));
    Installation.Running logs = start(urls(b, c), "logs", "-f", "held");
    Installation.Running wait = start(urls(b, c), "wait", "held");
    EdgewiseClient client = EdgewiseClient.connect(vertx, urls(b, c), Rig.TOKEN).await();
    Future<Job> ended = client.awaitFinal("held");
    List<String> followed = new CopyOnWriteArrayList<>();
    Future<Void> end = follow(client, "held", followed);
    Rig.eventually(
        () -> assertThat(List.of(logs.out(), String.join("", followed))).containsOnly("before\n"));

    b.signal("STOP");
    ledger.release("held");

    assertThat(logs.finish().succeeded().out()).isEqualTo("before\nafter\n");
    assertThat(wait.finish().out()).contains("1 failed");
    assertThat(ended.await().exitCode()).isEqualTo(3);
    end.await();
    assertThat(String.join("", followed)).isEqualTo("before\nafter\n");
  }

  @Test
  void submissionsThatGetNoAnswerMakeOneJobAtTheFirstNode() throws Exception {
    Path input = Files.writeString(scratch.resolve("input"), "words");
    Path app = scratch.resolve("app.py");
    try (InputStream source = getClass().getResourceAsStream("/instance.py")) {
      Files.copy(source, app);
    }
    start(
            urls(a),
            "function",
            "deploy",
            "echo",
            "--input",
            app.toString(),
            "--",
            "python3",
            "app.py",
            "port")
        .finish()
        .succeeded();

    for (boolean delivered : List.of(true, false)) {
      Path pipeline =
          Files.writeString(
              scratch.resolve("steps.yaml"),
              "steps:\n  one: {run: echo one}\n  two: {run: echo two, after: one}\n");
      assertThat(
              losing(
                  delivered,
                  "run",
                  "--id",
                  "job-" + delivered,
                  "--input",
                  "in=" + input,
                  "--",
                  "cat",
                  "in"))
          .isEqualTo("words");
      losing(
          delivered,
          "submit",
          "--wait",
          "--id",
          "array-" + delivered,
          "--array",
          "0-1",
          "--",
          "true");
      losing(
          delivered,
          "submit",
          "--wait",
          "--id",
          "steps-" + delivered,
          "--file",
          pipeline.toString());
      assertThat(losing(delivered, "call", "--id", "call-" + delivered, "echo", "hello"))
          .isEqualTo("hello");
      try (LosingProxy toA = new LosingProxy(a, delivered)) {
        EdgewiseClient client =
            EdgewiseClient.connect(vertx, toA.url() + "," + urls(b), Rig.TOKEN).await();
        client
            .submitPipeline(
                "java", List.of(JobSpec.command("true").id("java-" + delivered).build()))
            .await();
        assertThat(toA.sawSubmission()).isTrue();
      }
    }

    assertThat(c.api.jobs()).hasSize(12).allMatch(job -> job.home().equals("a"));
    assertThat(
            start(urls(c), "audit", "--action", "job.submit", "--json")
                .finish()
                .json()
                .findValuesAsText("target"))
        .hasSize(12)
        .doesNotHaveDuplicates();
  }

  @Test
  void aNodeDrainedForARestartKeepsItsJobsWhileClientsMoveOn() throws Exception {
    Path input = Files.writeString(scratch.resolve("input"), "words");
    EdgewiseClient client = EdgewiseClient.connect(vertx, urls(a, b), Rig.TOKEN).await();
    JobInput uploaded = JobInput.uploaded("in", client.upload(input).await());
    client.submit(held("held").build()).await();
    a.api.awaitState("held", JobState.RUNNING);
    assertThat(start(urls(a, b), "drain", "--for-restart").finish().err())
        .contains("name the NODE");

    Installation.Running drain = start(urls(b), "drain", "a", "--for-restart");
    Rig.eventually(() -> assertThat(drain.err()).contains("1 attempts are in its slots"));
    assertThat(client.run(JobSpec.command("grep", "words", "in").input(uploaded).build()).await())
        .returns("b", Job::home)
        .returns(JobState.SUCCEEDED, Job::state);
    assertThat(
            start(urls(a, c), "run", "--json", "--input", "in=" + input, "--", "cat", "in")
                .finish()
                .succeeded()
                .json()
                .get("home")
                .asText())
        .isEqualTo("c");
    ledger.release("held");
    assertThat(drain.finish().succeeded().out()).contains("a can be stopped");
    a.process().stop();
    assertThat(start(urls(a, b), "run", "--", "echo", "hi").finish().succeeded().out())
        .isEqualTo("hi\n");
    a.start(b.joinFlag());

    assertThat(a.api.job("held").exitCode()).isEqualTo(3);
    assertThat(start(urls(a), "logs", "held").finish().out()).isEqualTo("before\nafter\n");
    start(urls(a), "run", "--require", "node=a", "--", "true").finish().succeeded();
  }

  /** It runs on the node {@code a} until it is released. */
  private JobSpec.Builder held(String id) {
    return heldOn("a", id);
  }

  private JobSpec.Builder heldOn(String node, String id) {
    return ledger
        .job(id, "echo before; " + Ledger.WAIT + "; echo after; exit 3")
        .require("node", node);
  }

  private Installation.Running runHeld(String id, String urls) throws IOException {
    List<String> words = new ArrayList<>(List.of("run", "--id", id, "--require", "node=c", "--"));
    words.addAll(held(id).build().command());
    return start(urls, words.toArray(String[]::new));
  }

  private static Future<Void> follow(EdgewiseClient client, String id, List<String> text) {
    ReadStream<Buffer> log = client.followLogs(id).await();
    return Future.future(
        end ->
            log.exceptionHandler(end::fail)
                .endHandler(end::complete)
                .handler(piece -> text.add(piece.toString())));
  }

  /** Runs a verb whose submission to {@code a} gets no answer, and returns its output. */
  private String losing(boolean delivered, String... arguments) throws Exception {
    try (LosingProxy toA = new LosingProxy(a, delivered)) {
      String out = start(toA.url() + "," + urls(b), arguments).finish().succeeded().out();
      assertThat(toA.sawSubmission()).isTrue();
      return out;
    }
  }

  private Installation.Running start(String urls, String... arguments) throws IOException {
    return rig.installation.start(
        Map.of("EDGEWISE_URL", urls, "EDGEWISE_TOKEN", Rig.TOKEN), arguments);
  }

  private static String urls(Victim... nodes) {
    return Stream.of(nodes).map(node -> node.process().url()).collect(Collectors.joining(","));
  }
}
