package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class DemoIT {
  private static Installation edgewise;

  /** The demo's directory for temporary files. */
  @TempDir Path temporary;

  @BeforeAll
  static void install(@TempDir Path scratch) throws Exception {
    edgewise = new Installation(scratch);
  }

  @AfterAll
  static void endLeftovers() {
    edgewise.close();
  }

  @Test
  void aTraceRunsThroughThreeNodesUnderEachPolicyAndNothingIsLeft(@TempDir Path input)
      throws Exception {
    List<String> rows =
        IntStream.rangeClosed(1, 31)
            .mapToObj(
                job ->
                    "%d %d 0 %d".formatted(job, 60 * job, job == 7 ? -1 : 10 + 90 * (job % 4))
                        + " 1".repeat(14))
            .toList();
    Path trace = Files.write(input.resolve("small.swf"), rows);

    Running demo = demo("--trace", trace.toString(), "--policy", "round-robin", "--json");
    List<ProcessHandle> children = childrenOnceStarted(demo);
    JsonNode result = demo.finish().succeeded().json();

    assertThat(result.get("records").asInt()).isEqualTo(30);
    assertThat(result.get("skipped").asInt()).isEqualTo(1);
    assertThat(result.get("ratioLabel").asText()).isEqualTo("at most");
    assertThat(result.get("policies").findValuesAsText("name"))
        .containsExactly("ondisc-plus", "ondisc", "round-robin");
    assertThat(result.get("sizes").asText()).isEqualTo("hidden");
    assertThat(result.get("policies"))
        .allMatch(policy -> policy.get("cost").asLong() >= result.get("lowerBound").asLong());
    for (JsonNode policy : result.get("live")) {
      assertThat(policy.get("jobsPerNode").valueStream().mapToInt(JsonNode::asInt).sum())
          .isEqualTo(30);
    }
    // Each of three homes deals its jobs out in turn, so the policy really was switched.
    assertThat(result.at("/live/2/jobsPerNode"))
        .map(JsonNode::asInt)
        .hasSize(3)
        .allMatch(jobs -> jobs >= 8 && jobs <= 12);
    assertThat(result.at("/outage/jobsFinished")).hasSize(2).allMatch(jobs -> jobs.asInt() > 0);
    assertThat(result.at("/outage/crossingAttempts").asInt()).isOne();
    assertThat(result.at("/spill/inTheCloud").asInt()).isPositive();
    assertThat(result.at("/spill/cost").decimalValue()).isPositive();
    assertThat(children).noneMatch(DemoIT::isRunning);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aKeptFleetServesItsPageUnderLoadUntilItIsStopped() throws Exception {
    Running demo = demo("--keep", "--limit", "10");
    List<ProcessHandle> children = childrenOnceStarted(demo);
    patiently().until(() -> demo.out().contains("#token=") || !demo.process().isAlive());
    Matcher page = Pattern.compile("(http://\\S+)/#token=(\\S+)").matcher(demo.out());
    assertThat(page.find()).as(demo.err()).isTrue();
    Map<String, String> fleet =
        Map.of("EDGEWISE_URL", page.group(1), "EDGEWISE_TOKEN", page.group(2));
    Callable<JsonNode> newestJob =
        () ->
            edgewise.start(fleet, "jobs", "--limit=1", "--json").finish().json().at("/items/0/id");

    assertThat(URI.create(page.group(1) + "/").toURL().openStream())
        .asString(UTF_8)
        .contains("<title>");
    JsonNode first = newestJob.call();
    patiently().until(newestJob, id -> !id.equals(first));

    demo.process().destroy();
    assertThat(demo.finish().err()).doesNotContain("\tat ");
    patiently().until(() -> children.stream().noneMatch(DemoIT::isRunning));
    assertThat(temporary).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDemoThatIsStoppedOrKilledLeavesNothing(boolean killed) throws Exception {
    Running demo = demo("--load", "0.1");
    List<ProcessHandle> children = childrenOnceStarted(demo);
    assertThat(temporary).isNotEmptyDirectory();

    if (killed) {
      demo.process().destroyForcibly();
    } else {
      demo.process().destroy();
    }

    assertThat(demo.finish().err()).doesNotContain("\tat ");
    patiently().until(() -> children.stream().noneMatch(DemoIT::isRunning));
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aNodeThatCannotStartIsReportedAndNothingIsLeft() throws Exception {
    // The nodes' JVMs refuse to start with more heap than their limit; the demo's has no such
    // limit.
    String options = "-Xms300m -Djava.io.tmpdir=" + temporary;

    Result result = edgewise.start(Map.of("EDGEWISE_JAVA_OPTS", options), "demo").finish();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).contains("did not start", "heap").doesNotContain("\tat ");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aDamagedTraceIsRefusedBeforeAnyNodeStarts(@TempDir Path input) throws Exception {
    Path trace = Files.writeString(input.resolve("notes.swf"), "these are not jobs\n");

    Result result = demo("--trace", trace.toString()).finish();

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("notes.swf").hasLineCount(1);
  }

  private Running demo(String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of(edgewise.launcher.toString(), "demo"));
    command.addAll(List.of(options));
    return edgewise.startProgram(
        Map.of("EDGEWISE_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary), command);
  }

  private static List<ProcessHandle> childrenOnceStarted(Running demo) throws IOException {
    patiently().until(() -> demo.err().contains("Cutting") || !demo.process().isAlive());
    List<ProcessHandle> children = demo.process().descendants().toList();
    assertThat(children)
        .as(demo.err())
        .filteredOn(child -> child.info().command().orElse("").endsWith("/java"))
        .hasSize(3);
    return children;
  }

  // A zombie counts as alive, but has no command.
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
