package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The everyday verbs, from the release archive, against a site of two real nodes. */
@EnabledOnOs(OS.LINUX)
class VerbsIT {
  @TempDir static Path scratch;
  private static Installation edgewise;
  private static LocalFleet fleet;
  private static List<NodeProcess> nodes;

  @BeforeAll
  static void startSite() throws Exception {
    edgewise = new Installation(scratch);
    fleet = new LocalFleet(edgewise.launcher);
    nodes =
        fleet.start(
            List.of(
                new LocalFleet.Member("north", "slots: 2"),
                new LocalFleet.Member("south", "{slots: 2, labels: {gpu: t4}}")));
    edgewise.environment.put("EDGEWISE_URL", nodes.get(0).url());
    edgewise.environment.put("EDGEWISE_TOKEN", fleet.token());
  }

  @AfterAll
  static void stopSite() {
    edgewise.close();
    fleet.close();
  }

  @Test
  void runPrintsTheOutputAndExitsWithTheJobsCode() throws Exception {
    assertThat(edgewise.run("run", "--", "sh", "-c", "echo hi; exit 3"))
        .isEqualTo(new Result(3, "hi\n", ""));
  }

  @Test
  void loadReportsItsRatioAndFailsOnAThreshold() throws Exception {
    JsonNode report =
        edgewise
            .run("load", "--count", "40", "--work", "5ms", "--also", nodes.get(1).url(), "--json")
            .succeeded()
            .json();
    Result strict =
        edgewise.run("load", "--via", "http", "--in-flight", "2", "--count", "4", "--", "false");

    assertThat(report.get("succeeded").asInt()).isEqualTo(40);
    assertThat(report.at("/ratio/atMost").asDouble()).isGreaterThan(1);
    assertThat(strict.exitCode()).isOne();
    assertThat(strict.out()).contains("4 errors: ended as failed", "Missed: --max-errors");
  }

  @Test
  void aJobGoesToTheNodeWithItsLabelAndNeverSeesTheToken() throws Exception {
    Result result = edgewise.run("run", "--require", "gpu=t4", "-e", "A=b", "env").succeeded();

    assertThat(result.out().lines()).contains("EDGEWISE_NODE=south", "A=b");
    assertThat(result.out()).doesNotContain(fleet.token());
  }

  @Test
  void runUploadsInputsAndSavesOutputsWhichDownloadFindsAgain(@TempDir Path work) throws Exception {
    Files.writeString(Files.createDirectory(work.resolve("data")).resolve("my list"), "b\na\n");
    String script =
"""
cd "$1" && "$0" run --id sorted --require gpu=t4 --input 'data/my list' --output out/a+b \\
  -- sh -c 'mkdir out; sort data/* > out/a+b; chmod 700 out/*; exit 3'
""";

    Result ran =
        edgewise
            .startProgram(
                Map.of(),
                List.of("sh", "-c", script, edgewise.launcher.toString(), work.toString()))
            .finish();
    edgewise.run("download", "sorted", "--dir", work.resolve("again").toString()).succeeded();

    assertThat(ran).isEqualTo(new Result(3, "", ""));
    assertThat(List.of(work, work.resolve("again")))
        .allSatisfy(
            directory ->
                assertThat(directory.resolve("out/a+b")).hasContent("a\nb").isExecutable());
  }

  @Test
  void textOutsideAsciiSurvivesTheCLocale() throws Exception {
    // Through a script, since this JVM's own locale may be unable to pass the word.
    Path script = Files.writeString(scratch.resolve("accent.sh"), "\"$1\" run -- echo 'héllo 世界'");

    Result result =
        edgewise
            .startProgram(Map.of(), List.of("sh", script.toString(), edgewise.launcher.toString()))
            .finish();

    assertThat(result.succeeded().out()).isEqualTo("héllo 世界\n");
  }

  @Test
  void argumentsArriveAsTypedOrAreRefused() throws Exception {
    Result missingLocale =
        edgewise.script(
            "LANG=xx_XX.UTF-8 \"$0\" run printf '[%s]' é @/etc/passwd '\"q\"' -- '' --json 1e3");
    Result notText = edgewise.script("\"$0\" run echo \"$(printf 'caf\\351')\"");

    assertThat(missingLocale.succeeded().out())
        .isEqualTo("[é][@/etc/passwd][\"q\"][--][][--json][1e3]");
    assertThat(notText.exitCode()).isEqualTo(2);
    assertThat(notText.err()).contains("is not valid UTF-8");
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() throws Exception {
    Result result =
        edgewise.script(
            """
            for verb in 'run --id full echo hi' 'logs full' 'status --json full' --help; do
              "$0" $verb >/dev/full; echo $?
            done
            """);

    assertThat(result.out().lines()).containsExactly("125", "1", "1", "1");
    assertThat(result.err().lines())
        .hasSize(4)
        .containsOnly("edgewise: cannot write to standard output: No space left on device");
  }

  @Test
  void aReaderThatLeavesEndsTheVerbQuietly() throws Exception {
    Result result = edgewise.script("{ \"$0\" run yes; echo $? >&2; } | head -n 1");

    assertThat(result).isEqualTo(new Result(0, "y\n", "141\n"));
  }

  @Test
  void runPrintsAHandlersResultAndReportsATimeout() throws Exception {
    Result echo = edgewise.run("run", "--handler", "edgewise.echo", "--payload", "{\"n\": 7}");
    Result slow = edgewise.run("run", "--json", "--timeout", "50ms", "sleep", "600");

    assertThat(echo.succeeded().json().get("n").asInt()).isEqualTo(7);
    assertThat(slow.exitCode()).isEqualTo(124);
    assertThat(slow.json().get("state").asText()).isEqualTo("timed-out");
  }

  @Test
  void aSignalToRunCancelsItsJob() throws Exception {
    Running run =
        edgewise.start(Map.of(), "run", "--id", "long", "sh", "-c", "echo $$; exec sleep 600");
    long pid = Long.parseLong(patiently().until(run::out, out -> out.endsWith("\n")).strip());

    run.process().destroy();
    run.finish();

    Result status = edgewise.run("status", "--wait", "--json", "long");
    assertThat(status.json().get("state").asText()).isEqualTo("cancelled");
    assertThat(status.exitCode()).isEqualTo(1);
    patiently().until(() -> ProcessHandle.of(pid).isEmpty());
  }

  @Test
  void aJobThatNoNodeCanTakeSaysWhyUntilItIsCancelled() throws Exception {
    Running run = edgewise.start(Map.of(), "run", "--id", "picky", "--require", "gpu=h100", "true");
    patiently().until(run::err, err -> err.contains("gpu"));

    assertThat(edgewise.run("explain", "picky").succeeded().out())
        .contains("north", "south", "gpu");
    assertThat(edgewise.run("jobs", "--state", "queued").succeeded().out()).contains("picky");
    assertThat(edgewise.run("cancel", "picky").succeeded().out()).contains("cancelled");
    assertThat(run.finish().exitCode()).isEqualTo(130);
  }

  @Test
  void anotherNodeFollowsAndExplainsAJob() throws Exception {
    Path gate = scratch.resolve("gate");
    String script = "mkfifo \"$0\"; echo one; cat \"$0\"";
    String id =
        edgewise.run("submit", "--", "sh", "-c", script, gate.toString()).succeeded().out().strip();
    String south = "--url=" + nodes.get(1).url();

    Running logs = edgewise.start(Map.of(), "logs", south, "-f", id);
    patiently().until(logs::out, "one\n"::equals);
    Files.writeString(gate, "two\n");

    assertThat(logs.finish().succeeded().out()).isEqualTo("one\ntwo\n");
    assertThat(edgewise.run("status", south, id).out()).containsPattern("state +succeeded");
    assertThat(edgewise.run("explain", south, id).out())
        .contains("UPLOAD", "DELAY TO OTHERS", "\nnorth ", "\nsouth ", "chosen by ondisc-plus");
  }

  @Test
  void jobsFromAPipeAreRunListedExportedAndReplayed() throws Exception {
    Running submit = edgewise.start(Map.of(), "submit", "--file", "-", "--wait", "--json");
    try (OutputStream pipe = submit.process().getOutputStream()) {
      for (int i = 0; i < 150; i++) {
        pipe.write(
            "{\"id\": \"bulk-%d\", \"handler\": \"edgewise.echo\"}\r\n"
                .formatted(i)
                .getBytes(UTF_8));
      }
    }
    JsonNode report = submit.finish().succeeded().json();
    assertThat(report.findValuesAsText("state")).hasSize(150).containsOnly("succeeded");

    JsonNode listed = edgewise.run("jobs", "--json", "--limit", "2000").succeeded().json();
    assertThat(listed.findValuesAsText("id")).containsAll(report.findValuesAsText("id"));

    String file = scratch.resolve("today.json").toString();
    assertThat(edgewise.run("export", "--limit", "20", file).succeeded().err())
        .contains("replay jobs");
    JsonNode replay = edgewise.run("replay", "jobs", "--json", file).succeeded().json();
    assertThat(replay.get("records").asInt()).isEqualTo(20);
    assertThat(replay.findValuesAsText("name")).contains("ondisc", "observed");
  }

  @Test
  void mistakesGetOneLineAndExitCodeTwo() throws Exception {
    Result unknown = edgewise.run("status", "never-submitted");
    Result wrongToken =
        edgewise.start(Map.of("EDGEWISE_TOKEN", "guess"), "submit", "true").finish();

    assertThat(List.of(unknown, wrongToken)).map(Result::exitCode).containsOnly(2);
    assertThat(unknown.err()).contains("never-submitted").hasLineCount(1);
    assertThat(wrongToken.err()).contains("EDGEWISE_TOKEN").hasLineCount(1);
  }

  @Test
  void aVerbLoadsNoServerLibrary() throws Exception {
    Result nodesListed =
        edgewise
            .start(Map.of("EDGEWISE_JAVA_OPTS", "-Xlog:class+load"), "nodes")
            .finish()
            .succeeded();

    assertThat(nodesListed.out()).contains("gpu=t4", " picocli.CommandLine ");
    assertThat(nodesListed.out().lines())
        .filteredOn(
            line ->
                line.matches(
                    ".* (io\\.vertx|io\\.netty|com\\.hazelcast|ch\\.qos|dev\\.edgewise\\.node)\\..*"))
        .isEmpty();
  }
}
