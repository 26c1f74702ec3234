package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSelection;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.cli.Installation.Result;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that wait for others, and verbs for many jobs, on real nodes. */
class PipelinesIT {
  @TempDir Path scratch;
  private Installation edgewise;

  @BeforeEach
  void install() throws Exception {
    edgewise = new Installation(scratch);
  }

  @AfterEach
  void stop() {
    edgewise.close();
  }

  private StartedNode start(String name, String settings) throws IOException {
    return StartedNode.start(edgewise, List.of(), scratch, name, settings);
  }

  @Test
  void graphFromAFileSurvivesTheDeathOfItsHome() throws Exception {
    Path gate = scratch.resolve("gate");
    Path jobs =
        Files.writeString(
            scratch.resolve("jobs.jsonl"),
            """
        {"id": "use", "command": ["./tool"], "inputs": [{"job": "build", "output": "tool"}], "after": ["wait"]}
        {"id": "wait", "command": ["sh", "-c", "until test -e %s; do sleep 0.1; done"], "retries": 1, "after": ["build"]}
        {"id": "build", "command": ["sh", "-c", "echo echo built >tool; chmod +x tool"], "outputs": ["tool"]}
        """
                .formatted(gate));
    StartedNode first = start("home", "slots: 2");
    assertThat(first.verb("submit", "--file", jobs.toString()).succeeded().out())
        .isEqualTo("use\nwait\nbuild\n");
    first.await("wait", JobState.RUNNING);
    assertThat(first.verb("explain", "use").out())
        .contains("it waits for 'wait', 'build' to succeed");

    first.crash();
    try (StartedNode node = start("home", "slots: 2")) {
      Files.createFile(gate);

      node.await("use", JobState.SUCCEEDED);
      assertThat(node.verb("logs", "use").out()).isEqualTo("built\n");
      node.verb("submit", "--file", jobs.toString(), "--wait").succeeded();
      Result unknown = node.verb("run", "--after", "typo", "true");
      assertThat(unknown.exitCode()).isEqualTo(2);
      assertThat(unknown.err()).contains("home has no job 'typo'");
    }
  }

  @Test
  void jobsAreListedCancelledAndWaitedForByTagStateAndTime() throws Exception {
    try (StartedNode node = start("home", "slots: 1")) {
      node.verb("run", "--id", "good", "--tag", "run=é\"7", "--tag", "a.b/c=1", "true").succeeded();
      node.verb("run", "--id", "alike", "--tag", "other=é\"7", "-e", "run=é\"7", "true")
          .succeeded();
      node.verb("run", "--id", "bad", "--tag", "run=é\"7", "false");
      String time = node.job("bad").submittedAt().toString();
      node.verb("submit", "--id", "long", "--tag", "run=é\"7", "sleep", "600").succeeded();
      node.verb("submit", "--id", "next", "--after", "long", "true").succeeded();

      assertThat(ids(node, "--tag", "run=é\"7")).containsExactly("long", "bad", "good");
      assertThat(ids(node, "--tag", "run=é\"7", "--tag", "a.b/c=1")).containsExactly("good");
      assertThat(ids(node, "--state", "failed,succeeded", "--since", time)).containsExactly("bad");
      assertThat(node.verb("cancel").exitCode()).isEqualTo(2);
      assertThat(node.verb("wait", "--tag", "run=typo").err()).contains("no job matches");
      assertThat(node.verb("cancel", "--tag", "run=é\"7").succeeded().out())
          .isEqualTo("cancelled 1 job\n");

      Result all = node.verb("wait", "--since", "1h");
      assertThat(all.out()).isEqualTo("2 cancelled, 1 failed, 2 succeeded\n");
      assertThat(all.exitCode()).isOne();
      assertThat(node.verb("wait", "good", "alike").succeeded().out()).isEqualTo("2 succeeded\n");
      node.verb("submit", "--tag", "run=8", "sleep", "3").succeeded();
      assertThat(node.verb("wait", "--tag", "run=8").succeeded().out()).isEqualTo("1 succeeded\n");
      assertThat(node.verb("audit", "--action", "job.cancel").out())
          .contains("tags run=", "1 jobs");
      assertThat(node.verb("submit", "--id", "bad", "--tag", "run=é\"7", "false").err())
          .contains("had already ended as failed, so nothing new was started");
    }
  }

  private static List<String> ids(StartedNode node, String... flags) throws Exception {
    String table =
        node.verb(Stream.concat(Stream.of("jobs"), Stream.of(flags)).toArray(String[]::new))
            .succeeded()
            .out();
    return table.lines().skip(1).map(line -> line.substring(0, line.indexOf(' '))).toList();
  }

  @Test
  void jobGoesToTheNodeThatMadeItsInputWhichThenFetchesNothing() throws Exception {
    try (StartedNode far = start("far", "slots: 1")) {
      Matcher address = Pattern.compile("--join ([\\d.:]+)").matcher(far.running().err());
      assertThat(address.find()).isTrue();
      String join = "\njoin: ['" + address.group(1) + "']";
      try (StartedNode other = start("other", "slots: 1" + join);
          StartedNode home = start("home", "slots: 0" + join)) {
        patiently()
            .until(
                () ->
                    home.verb("nodes").out().lines().filter(line -> line.contains(" up ")).count()
                        == 3);
        home.verb(
                "submit",
                "--id",
                "make",
                "--require",
                "node=far",
                "--output",
                "big",
                "--",
                "sh",
                "-c",
                "head -c 50000000 /dev/zero >big")
            .succeeded();

        Result count =
            home.verb(
                "run",
                "--id",
                "count",
                "--estimate",
                "10ms",
                "--input",
                "in=job://make/big",
                "--",
                "wc",
                "-c",
                "in");

        assertThat(count.succeeded().out()).isEqualTo("50000000 in\n");
        assertThat(home.job("count").node()).isEqualTo("far");
        assertThat(Stream.of(far, other))
            .allSatisfy(
                node ->
                    assertThat(
                            metrics(node)
                                .lines()
                                .filter(line -> line.startsWith("edgewise_cache_bytes_total")))
                        .isNotEmpty()
                        .allMatch(line -> line.endsWith(" 0.0")));
      }
    }
  }

  private static String metrics(StartedNode node) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(node.url() + "/metrics"))
            .header("Authorization", "Bearer " + StartedNode.TOKEN)
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  @Test
  void arrayKeepsItsCountThroughACrashAndThroughRetention() throws Exception {
    Path gate = scratch.resolve("gate");
    String settings = "slots: 2\nretention: {jobs: 3}";
    StartedNode first = start("home", settings);
    String script =
        "echo $EDGEWISE_INDEX >out; test $EDGEWISE_INDEX != 3 && until test $EDGEWISE_INDEX -lt 20 -o -e \"$0\"; do sleep 0.1; done";
    first
        .verb(
            "submit",
            "--id",
            "row",
            "--array",
            "0-29",
            "--parallel",
            "1",
            "--retries",
            "1",
            "--output",
            "out",
            "sh",
            "-c",
            script,
            gate.toString())
        .succeeded();
    first.await("row.20", JobState.RUNNING);
    first.crash();

    try (StartedNode node = start("home", settings)) {
      assertThat(node.job("row").tasks())
          .containsEntry("failed", 1L)
          .containsEntry("succeeded", 19L);
      Files.createFile(gate);

      assertThat(node.verb("wait", "--array", "row").out()).isEqualTo("1 failed, 29 succeeded\n");
      assertThat(node.await("row", JobState.FAILED).produced()).hasSize(29);
      assertThat(node.job("row").reason())
          .startsWith("1 of 30 tasks did not succeed: 3; task 3 ended as failed");
      assertThat(ids(node)).containsExactly("row");
    }
  }

  @Test
  void pipelineIsSentAgainSafelyAndRepeatsOnlyWhatFailed() throws Exception {
    Path mended = scratch.resolve("mended");
    Path starts = scratch.resolve("starts");
    Files.writeString(scratch.resolve("lines"), "a\nb\nc\n");
    String file =
        Files.writeString(
                scratch.resolve("upper.yaml"),
                """
                name: upper
                steps:
                  split:
                    inputs: lines
                    run: mkdir parts; split -l 1 lines parts/
                    outputs: parts
                  map:
                    each: job://split/parts
                    run: |
                      echo $EDGEWISE_INDEX >>%s
                      test $EDGEWISE_INDEX != 1 -o -e %s
                      tr a-z A-Z <$EDGEWISE_FILE | tee out
                    outputs: out
                  join:
                    inputs: all=job://map/out
                    run: cat all/*/out
                """
                    .formatted(starts, mended))
            .toString();

    try (StartedNode node = start("home", "slots: 2")) {
      assertThat(node.verb("submit", "--file", file, "--dry-run").succeeded().out())
          .containsPattern("upper.map +upper.split +one for each file +home");
      assertThat(ids(node)).isEmpty();
      Result failed = node.verb("submit", "--file", file, "--wait");
      assertThat(failed.exitCode()).isOne();
      assertThat(failed.err()).contains("job upper.map failed: 1 of 3 tasks did not succeed: 1");
      assertThat(node.verb("submit", "--file", file).succeeded().err())
          .contains("nothing new was started");

      Files.createFile(mended);
      assertThat(node.verb("rerun", "--pipeline", "upper").succeeded().out())
          .isEqualTo("upper.map.rerun1\nupper.join.rerun1\n");

      assertThat(node.verb("wait", "--pipeline", "upper").succeeded().out())
          .isEqualTo("3 succeeded\n");
      assertThat(node.verb("logs", "upper.join.rerun1").out()).isEqualTo("A\nB\nC\n");
      assertThat(node.verb("logs", "upper.map").out())
          .startsWith("A\n")
          .endsWith("\nC\n")
          .doesNotContain("B");
      assertThat(Files.readAllLines(starts)).containsExactlyInAnyOrder("0", "1", "1", "2");
      node.verb("submit", "--file", file, "--wait").succeeded();
      assertThat(node.verb("wait", "upper.join").succeeded().err())
          .contains("run again as upper.join.rerun1");
      assertThat(
              node.verb("run", "--input", "all=job://upper.map/out", "cat", "all/1/out")
                  .succeeded()
                  .out())
          .isEqualTo("B\n");
      Files.writeString(scratch.resolve("lines"), "other\n");
      assertThat(node.verb("submit", "--file", file, "--dry-run").err()).contains("other content");
      assertThat(node.verb("submit", "--file", file).err())
          .contains("'upper.split' belongs to a job with other content", "--id NAME");
      assertThat(
              node.verb("run", "--array", "1-3", "sh", "-c", "echo $EDGEWISE_INDEX")
                  .succeeded()
                  .out())
          .isEqualTo("1\n2\n3\n");
    }
  }

  @Test
  void javaClientHasTheVerbs() throws Exception {
    Path mended = scratch.resolve("mended");
    JobSelection steps = JobSelection.all().pipeline("p");
    List<JobSpec> jobs =
        List.of(
            JobSpec.command("true").id("last").after("row").build(),
            JobSpec.command("sh", "-c", "test $EDGEWISE_INDEX != 1 -o -e " + mended)
                .id("row")
                .array("0-2")
                .build());
    Vertx vertx = Vertx.vertx();
    try (StartedNode node = start("home", "slots: 2")) {
      EdgewiseClient client = EdgewiseClient.connect(vertx, node.url(), StartedNode.TOKEN).await();
      List<Map<JobState, Long>> seen = new CopyOnWriteArrayList<>();

      assertThat(client.submitPipeline("p", jobs).await())
          .extracting(Job::id)
          .containsExactly("row", "last");
      assertThat(client.awaitAll(steps).await())
          .isEqualTo(Map.of(JobState.FAILED, 1L, JobState.CANCELLED, 1L));
      assertThat(client.list(steps.array("row").state(JobState.FAILED)).await().items())
          .extracting(Job::id)
          .containsExactly("row.1");
      assertThat(client.rerun(client.get("row").await()).await())
          .containsExactly("row.rerun1", "last.rerun1");
      client.awaitAll(steps).await();
      Files.createFile(mended);
      assertThat(client.rerun(steps).await()).containsExactly("row.rerun2", "last.rerun2");
      assertThat(client.awaitAll(steps, seen::add).await())
          .isEqualTo(Map.of(JobState.SUCCEEDED, 2L))
          .isEqualTo(seen.get(seen.size() - 1));

      client.submit(JobSpec.command("sleep", "600").id("long").array("1-5000").build()).await();
      assertThat(client.cancelAll(JobSelection.all().array("long")).await()).isEqualTo(5_000);
    } finally {
      vertx.close().await();
    }
  }
}
