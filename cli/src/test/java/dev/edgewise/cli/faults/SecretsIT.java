package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.cli.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Secrets and the audit trail from the command line, while node processes freeze, die and drain.
 */
@Timeout(600)
class SecretsIT {
  /** The job's log must not hold the value, since the test searches the disks for it. */
  private static final String SHOW = "printf %s \"$DB\" | tr a-z A-Z; echo";

  /** With no standby, which would hold the values too and answer for a node that is down. */
  private static final String NODE = "slots: 1\ncopies: 1";

  @TempDir Path scratch;
  private Rig rig;
  private Victim hub;
  private Victim a;
  private Victim b;

  @BeforeEach
  void startFleet() throws Exception {
    rig = new Rig(scratch);
    hub = rig.coordinator("hub", "slots: 0").start();
    a = rig.node("a", NODE).launch(hub.invitationFlag("north"));
    b = rig.node("b", NODE).launch(hub.invitationFlag("north"));
    Rig.awaitAllSeeAll(hub, a.awaitReady(), b.awaitReady());
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  @Test
  void secretsOutlastACutAKillAndADrainAndARemovedOneStaysAway() throws Exception {
    put(hub, "db", "first-value");
    assertThat(run(b, "--require=node=a").succeeded().out()).isEqualTo("FIRST-VALUE\n");

    hub.signal("STOP");
    assertThat(run(b, "--workers=2").succeeded().out()).isEqualTo("FIRST-VALUE\nFIRST-VALUE\n");
    assertThat(put(a, "db", "second-value").err()).contains("back in reach: hub");
    a.kill();
    a.start();
    hub.signal("CONT");
    Rig.awaitAllSeeAll(hub, a, b);
    assertThat(run(hub, "--require=node=a").succeeded().out()).isEqualTo("SECOND-VALUE\n");

    put(a, "db", "third-value");
    edgewise(a, "", "drain").succeeded();
    a.kill();
    assertThat(run(hub, "--require=node=b").succeeded().out()).isEqualTo("THIRD-VALUE\n");
    edgewise(hub, "", "secret", "remove", "db").succeeded();
    JsonNode trail = edgewise(b, "", "audit", "--action=secret", "--json").succeeded().json();
    assertThat(trail.get("items").findValuesAsText("node")).containsExactly("hub", "a", "a", "hub");
    assertThat(trail.get("unreachable").toString()).isEqualTo("[\"a\"]");

    a.start();
    Rig.awaitAllSeeAll(hub, a, b);
    assertThat(edgewise(a, "", "secret", "list", "--json").json().get("items")).isEmpty();
    assertThat(run(a, "--require=node=a"))
        .returns(2, Installation.Result::exitCode)
        .satisfies(refused -> assertThat(refused.err()).contains("has no secret 'db'"));
    for (Victim node : List.of(hub, a, b)) {
      node.kill();
      assertThat(filesWith(node.directory, "first-value|second-value|third-value")).isEmpty();
    }
  }

  @Test
  void backupHoldsTheTrailAndOpensSecretsOnlyWithTheKey() throws Exception {
    put(a, "db", "kept");
    Path data = a.directory.resolve("data");
    Path old = a.directory.resolve("old");
    Path backup = scratch.resolve("backup");
    assertThat(
            rig.installation
                .run("backup", "--data-dir=" + data, backup.toString())
                .succeeded()
                .err())
        .contains("secrets.key");
    a.kill();
    Files.move(data, old);
    Files.move(backup, data);

    a.start();
    Rig.awaitAllSeeAll(hub, a, b);
    assertThat(run(a, "--require=node=a").err()).contains("no node holds the value");
    assertThat(edgewise(a, "", "audit", "--action=secret.put").out()).contains(" db ");

    a.kill();
    Files.copy(
        old.resolve("secrets.key"),
        data.resolve("secrets.key"),
        StandardCopyOption.REPLACE_EXISTING);
    a.start();
    assertThat(run(a, "--require=node=a").succeeded().out()).isEqualTo("KEPT\n");
  }

  private Installation.Result put(Victim node, String name, String value) throws Exception {
    return edgewise(node, value + "\n", "secret", "put", name).succeeded();
  }

  private Installation.Result run(Victim home, String flag) throws Exception {
    return edgewise(home, "", "run", flag, "--secret=DB=db", "--", "sh", "-c", SHOW);
  }

  private Installation.Result edgewise(Victim node, String input, String... arguments)
      throws Exception {
    return rig.installation.run(
        Map.of("EDGEWISE_URL", node.process().url(), "EDGEWISE_TOKEN", Rig.TOKEN),
        input,
        arguments);
  }

  private static List<Path> filesWith(Path directory, String regex) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        if (Pattern.compile(regex).matcher(new String(Files.readAllBytes(file), UTF_8)).find()) {
          found.add(file);
        }
      }
    }
    return found;
  }
}
