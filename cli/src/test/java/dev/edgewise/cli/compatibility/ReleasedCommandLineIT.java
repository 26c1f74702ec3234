package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The released command line, against nodes of this build. */
class ReleasedCommandLineIT extends AgainstRelease {
  private Node node;

  @Test
  void everydayVerbsWork() throws Exception {
    node = rig.node("solo", "slots: 2").start(rig.current);
    Files.writeString(scratch.resolve("in"), "uploaded\n");
    Files.writeString(
        scratch.resolve("jobs"), "{\"id\": \"filed\", \"handler\": \"edgewise.echo\"}\n");

    Rig.Result failed = rig.attemptVerb(rig.released, node, "run", "--", "sh", "-c", "exit 3");
    assertThat(failed.exitCode()).as(failed.err()).isEqualTo(3);
    assertThat(
            rig.verb(
                rig.released,
                node,
                "run",
                "--id=j",
                "--input=in",
                "--output=made",
                "--env=WORD=hi",
                "--weight=2",
                "--estimate=1s",
                "--timeout=1m",
                "--retries=1",
                "--memory=1MiB",
                "--kind=k",
                "--require=node=solo",
                "--stay=site",
                "--",
                "sh",
                "-c",
                "cp in made; chmod 755 made; echo $WORD $EDGEWISE_JOB_ID $EDGEWISE_ATTEMPT $EDGEWISE_NODE"))
        .isEqualTo("hi j 1 solo\n");
    assertThat(scratch.resolve("made")).hasContent("uploaded\n");
    Files.delete(scratch.resolve("made"));
    verb("download j");
    assertThat(scratch.resolve("made")).hasContent("uploaded\n");
    assertThat(verb("logs -f j")).isEqualTo("hi j 1 solo\n");
    for (String listing :
        List.of("jobs --state=succeeded", "status j", "explain j", "nodes", "export")) {
      assertThat(verb(listing)).as(listing).contains("solo");
    }
    assertThat(verb("submit --wait --file=jobs")).contains("filed");
    assertThat(verb("submit --wait --id=batch --units=4 true")).contains("batch.0");
    assertThat(verb("run --workers=2 printenv WORLD_SIZE").lines())
        .filteredOn(line -> line.endsWith("2"))
        .hasSize(2);
    assertThat(verb("submit --id=waiting --require=never=met true")).isEqualTo("waiting\n");
    assertThat(verb("cancel waiting")).contains("cancelled");
    assertThat(rig.attemptVerb(rig.released, node, "status", "unknown").exitCode()).isEqualTo(2);
  }

  @Test
  void adminVerbsWork() throws Exception {
    node =
        rig.coordinator(
                "hub",
                """
        cloud:
          exchangeRate: 1h
          budget: 10
          tiers:
          - {name: rented, cap: 0, up: ['false'], down: ['true'],
             machines: [{name: small, price: 1, startup: 5s}]}
        consolidation: {hosts: [{name: rack, cpus: 16}]}
        """)
            .start(rig.current);
    Node edge =
        rig.node("edge")
            .launch(
                rig.current, "--invitation=" + verb("invite --site=north --valid-for=2h").strip());

    Api issued = node.api.as(verb("token create --role=read --tenant=lab --note=cameras").strip());
    assertThat(issued.status("/v1/jobs")).isEqualTo(200);
    assertThat(verb("token list")).contains("lab", "cameras");
    verb("token revoke " + node.api.get("/v1/tokens").at("/items/0/id").asText());
    assertThat(issued.status("/v1/jobs")).isEqualTo(401);
    assertThat(verb("spend")).contains("rented");
    node.api.post(
        "/v1/consolidation/samples", "{host: rack, vms: [{name: db, cpus: 4, utilisation: 0.3}]}");
    assertThat(Json.parse(verb("consolidate --json")).has("savedWatts")).isTrue();
    assertThat(verb("models")).contains("vm.db");
    assertThat(verb("models vm.db --reset")).contains("vm.db");

    Node.awaitAllSeeAll(node, edge.awaitReady());
    assertThat(verb("fleet")).contains("edge", "north");
    assertThat(verb("nodes")).contains("hub", "edge");
    assertThat(Json.parse(verb("drain edge --json")).path("done").asBoolean()).isTrue();
    verb("revoke edge");
    assertThat(node.api.get("/v1/fleet").findValuesAsText("name")).containsExactly("hub");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void authorityThatClientsGotFromTheReleaseIsStillGood(boolean coordinator) throws Exception {
    node = coordinator ? rig.coordinator("gate", "https: true") : rig.node("gate", "https: true");
    node.start(rig.released).stop();
    Files.copy(node.data.resolve("ca.pem"), scratch.resolve("ca.pem"));

    node.start(rig.current);

    assertThat(node.url()).startsWith("https:");
    assertThat(verb("run --ca-file=ca.pem echo hi")).isEqualTo("hi\n");
  }

  private String verb(String words) throws IOException, InterruptedException {
    return rig.verb(rig.released, node, words.split(" ", -1));
  }

  @Test
  void listsAndShowsACallAndAJobThatWaitsForAnother() throws Exception {
    node = rig.node("gate").start(rig.current);
    rig.verb(
        rig.current, node, "function", "deploy", "f", "--require", "node=absent", "--", "true");
    node.api.submit("{id: call, function: f, payload: 1}");
    node.api.submit("{id: maker, command: ['true'], outputs: [out], after: [call]}");
    node.api.submit("{id: reader, command: ['true'], inputs: [{job: maker, output: out}]}");

    assertThat(rig.verb(rig.released, node, "jobs"))
        .containsPattern("call .* function:f")
        .contains("reader");
    assertThat(rig.verb(rig.released, node, "status", "call")).contains("queued");
  }
}
