package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.cli.Installation.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The levels of isolation, as an operator and two tenants meet them. */
class IsolationIT {
  private static final List<String> WITHOUT_CGROUPS =
      List.of("unshare", "--mount", "sh", "-ec", "umount -R -l /sys/fs/cgroup; exec \"$0\" \"$@\"");

  @TempDir Path scratch;
  private Installation edgewise;

  @BeforeEach
  void install() throws Exception {
    StartedNode.needsRootAnd("bwrap", "curl");
    Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxrwxrwx"));
    edgewise = new Installation(scratch);
  }

  @AfterEach
  void stop() {
    if (edgewise != null) {
      edgewise.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"root", "nobody"})
  void tenantCanReadNeitherTheNodeNorAnotherTenant(String user) throws Exception {
    assumeTrue(
        user.equals("root") || isOpenToAll(edgewise.home), "another user cannot read the build");
    Path input = Files.writeString(scratch.resolve("plans"), "of the lab");
    // The operator shares a directory, and overlooks that the node's files are in it.
    String settings =
        "slots: 3\nisolation: sandbox\nsandbox: {paths: ['%s']}".formatted(scratch.resolve("site"));
    Path site = Files.createDirectory(scratch.resolve("site"));
    Files.setPosixFilePermissions(site, PosixFilePermissions.fromString("rwxrwxrwx"));
    edgewise.environment.put("EDGEWISE_HOME", site.resolve("home").toString());
    Files.writeString(
        Files.createDirectory(site.resolve("home")).resolve("token"), StartedNode.TOKEN);
    try (OwnCgroups cgroups = new OwnCgroups()) {
      try (StartedNode node =
          StartedNode.start(edgewise, cgroups.delegatedTo(user), site, "gate", settings)) {
        String lab = tokenFor(node, "lab");
        node.verbWith(
                lab,
                "submit",
                "--id",
                "a",
                "--input",
                input.toString(),
                "-e",
                "PASSWORD=of the lab",
                "sh",
                "-c",
                "echo up; sleep 600")
            .succeeded();
        patiently().until(() -> node.verbWith(lab, "logs", "a").out().contains("up"));

        Result search =
            node.verbWith(
                tokenFor(node, "shop"),
                "run",
                "sh",
                "-c",
                "grep -rasl -e 'of the l[a]b' -e '%s' -e 'isolatio[n]' %s /tmp /work /proc/[0-9]*/environ /proc/[0-9]*/cwd/; ls -d %2$s"
                    .formatted(StartedNode.TOKEN, site));
        Result gang =
            node.verb(
                "run",
                "--workers",
                "2",
                "sh",
                "-c",
                "curl -fsS -H \"Authorization: Bearer $EDGEWISE_BARRIER_TOKEN\" --json '{\"step\": 0}' $EDGEWISE_BARRIER_URL");

        assertThat(search.out()).isEqualTo(site + "\n");
        assertThat(gang.succeeded().out()).contains("\"step\":0");
        assertThat(node.running().err()).doesNotContain("no sandbox");
        node.verbWith(lab, "cancel", "a").succeeded();
      }
      assertThat(cgroups.beneath()).isEmpty();
    }
  }

  private static boolean isOpenToAll(Path path) throws IOException {
    return path == null
        || (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_EXECUTE)
            && isOpenToAll(path.getParent()));
  }

  private static String tokenFor(StartedNode node, String tenant) throws Exception {
    return node.verb("token", "create", "--role", "submit", "--tenant", tenant, "--json")
        .succeeded()
        .json()
        .get("token")
        .asText();
  }

  @Test
  void jobThatFillsTheDiskFailsAloneAndTheNodeGoesOn() throws Exception {
    Path disk = Files.createDirectory(scratch.resolve("gate"));
    List<String> onASmallDisk =
        List.of(
            "unshare",
            "--mount",
            "sh",
            "-ec",
            "mount -t tmpfs -o size=400m,mode=700 none '%s'; exec \"$0\" \"$@\"".formatted(disk));
    try (StartedNode node =
        StartedNode.start(edgewise, onASmallDisk, scratch, "gate", "slots: 3\nisolation: limits")) {
      Path gate = scratch.resolve("open");
      node.verb(
          "submit",
          "--id",
          "neighbour",
          "--output",
          "out",
          "sh",
          "-c",
          "head -c 30000000 /dev/zero >kept; echo up; until [ -e $0 ]; do sleep 0.1; done; seq 99999 >out",
          gate.toString());
      node.awaitLog("neighbour", "up");

      node.verb(
          "run",
          "--id",
          "dd",
          "sh",
          "-c",
          "for i in $(seq 1000); do head -c 1000000 /dev/zero >>big || exit; sleep 0.01; done");
      Files.createFile(gate);

      assertThat(node.job("dd").reason())
          .containsPattern("filling the node's disk.*peak .* \\d+MiB");
      assertThat(node.verb("logs", "dd").out()).doesNotContain("No space left");
      assertThat(node.await("neighbour", JobState.SUCCEEDED).produced()).hasSize(1);
      node.verb("run", "--id", "fast", "dd", "if=/dev/zero", "of=big", "bs=1M", "count=1000");
      assertThat(node.job("fast").reason()).contains("filling the node's disk");
      assertThat(node.verb("run", "echo", "next").succeeded().out()).isEqualTo("next\n");
    }
  }

  @Test
  void jobPastItsMemoryFailsOnEveryAttemptAndReportsWhatItUsed() throws Exception {
    try (StartedNode node =
        StartedNode.start(edgewise, List.of(), scratch, "gate", "isolation: limits")) {
      Result hog =
          node.verb(
              "run",
              "--id",
              "hog",
              "--retries",
              "1",
              "--memory",
              "16MiB",
              "dd",
              "if=/dev/zero",
              "of=/dev/null",
              "count=1",
              "bs=800M");

      assertThat(hog.exitCode()).isEqualTo(137);
      assertThat(node.job("hog"))
          .extracting(Job::state, Job::attempt)
          .containsExactly(JobState.FAILED, 2);
      assertThat(node.verb("status", "hog").out())
          .contains("past its memory limit of 16MiB")
          .containsPattern("peak memory +1[67]")
          .containsPattern("cpu time +\\d");
    }
  }

  @Test
  void restartEndsAPausedJobAndRemovesTheCgroupsOfTheCrash() throws Exception {
    try (OwnCgroups cgroups = new OwnCgroups()) {
      List<String> prefix = cgroups.delegatedTo("root");
      StartedNode crashed =
          StartedNode.start(edgewise, prefix, scratch, "gate", "slots: 1\nfairness: 0");
      crashed.verb(
          "submit",
          "--id",
          "long",
          "--estimate",
          "1h",
          "sh",
          "-c",
          "env -i setsid sleep 600 & echo $!; wait");
      crashed.awaitLog("long", "\n");
      long runaway = Long.parseLong(crashed.verb("logs", "long").out().strip());
      crashed.verb("submit", "--weight", "1000", "--estimate", "1m", "sleep", "600");
      crashed.await("long", JobState.PAUSED);
      crashed.crash();
      assertThat(isAlive(runaway)).isTrue();

      StartedNode.start(edgewise, prefix, scratch, "gate", "slots: 1").close();

      assertThat(isAlive(runaway)).isFalse();
      assertThat(cgroups.beneath()).isEmpty();
    }
  }

  // A zombie has no command.
  private static boolean isAlive(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  @Test
  void levelThatTheMachineCannotGiveStopsTheNode() throws Exception {
    Result node =
        StartedNode.launch(edgewise, WITHOUT_CGROUPS, scratch, "gate", "isolation: limits")
            .finish();
    Result doctor =
        edgewise
            .startProgram(
                Map.of(),
                Stream.concat(
                        WITHOUT_CGROUPS.stream(),
                        Stream.of(edgewise.launcher.toString(), "doctor", "--isolation", "sandbox"))
                    .toList())
            .finish();

    assertThat(node.exitCode()).isOne();
    assertThat(node.err())
        .contains("cannot give the isolation 'limits'", "memory, pids", "Delegate=yes")
        .doesNotContain("\tat ");
    assertThat(doctor.exitCode()).isOne();
    assertThat(doctor.out())
        .containsPattern("problem +isolation +cannot give the isolation 'sandbox'");
  }

  @Test
  void basicWorksWithoutCgroupsAndWarnsOfASecondTenant() throws Exception {
    try (StartedNode node = StartedNode.start(edgewise, WITHOUT_CGROUPS, scratch, "gate", "")) {
      node.verb("run", "--id", "spin", "timeout", "1", "sh", "-c", "while :; do :; done");
      assertThat(node.running().err()).doesNotContain("no sandbox");

      tokenFor(node, "lab");

      assertThat(node.job("spin").cpuTime()).isNotNull();
      assertThat(node.job("spin").peakMemory().bytes()).isPositive();
      patiently()
          .until(() -> node.running().err().contains("2 tenants share this node with no sandbox"));
      assertThat(edgewise.run("doctor", "--config", scratch.resolve("gate.yaml").toString()).out())
          .containsPattern("warning +tenants +2 tenants");
    }
  }
}
