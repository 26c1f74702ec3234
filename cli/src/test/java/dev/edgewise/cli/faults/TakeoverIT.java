package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes that die for good, or come back after they were taken over. */
@Timeout(900)
class TakeoverIT {
  @TempDir Path scratch;

  @Test
  void aSiteThatIsCutOffGoesOnWithADeadHomesWork() throws Exception {
    try (Lan lan = new Lan();
        Rig rig = new Rig(scratch)) {
      Ledger ledger = rig.ledger;
      Lan.Host hubHost = lan.newHost();
      Victim hub =
          rig.on(
                  hubHost,
                  "coordinator",
                  "hub",
                  "site: cloud",
                  "slots: 0",
                  "linkBind: " + hubHost.address(),
                  "linkPort: 7710")
              .start();
      List<Victim> north = new ArrayList<>();
      for (String name : List.of("home", "standby", "witness")) {
        north.add(
            rig.on(lan.newHost(), "node", name, "site: north", "slots: 2", "outboundOnly: true")
                .launch(hub.invitationFlag("north")));
      }
      for (Victim node : north) {
        node.awaitReady();
      }
      Victim home = north.get(0);
      Victim witness = north.get(2);
      Rig.awaitAllSeeAll(hub, home, north.get(1), witness);
      lan.cutOff(hubHost);
      home.awaitSees(north.toArray(Victim[]::new));
      String standby = home.awaitStandby();
      Victim other =
          north.stream()
              .filter(node -> node != home && !node.name.equals(standby))
              .findFirst()
              .orElseThrow();

      Path input = Files.writeString(scratch.resolve("input.txt"), "uploaded once\n");
      rig.installation.run(home.asTarget(), "the value", "secret", "put", "key").succeeded();
      rig.run(home, "submit", "--id=made", "--output=out", "--", "sh", "-c", "echo made > out")
          .succeeded();
      home.api.awaitState("made", JobState.SUCCEEDED);
      Job elsewhere =
          home.api.submit(
              ledger.job("elsewhere", Ledger.WAIT).require("node", other.name).copies(2));
      home.api.submit(
          ledger
              .job("at-home", Ledger.WAIT)
              .require("site", "north")
              .retries(1)
              .estimate(Duration.ofMillis(1)));
      rig.run(
              home,
              "submit",
              "--id=reads",
              "--after=elsewhere",
              "--input=" + input,
              "--input=job://made/out",
              "--secret=KEY=key",
              "--output=all",
              "--",
              "sh",
              "-c",
              "cat input.txt out > all; printf %s \"$KEY\" >> all")
          .succeeded();
      rig.run(home, "submit", "--id=tasks", "--array=0-5", "--after=elsewhere", "--", "true")
          .succeeded();
      rig.run(home, "schedule", "add", "nightly", "--cron=0 3 1 1 *", "--", "true").succeeded();
      eventually(
          () ->
              assertThat(List.of("elsewhere", "at-home"))
                  .allMatch(id -> ledger.starts(id).size() == 1));
      assertThat(elsewhere.copies()).isEqualTo(2);
      assertThat(elsewhere.spec().copies()).isEqualTo(2);
      boolean ranAtHome = ledger.starts("at-home").get(0).node().equals("home");

      home.destroy();
      long diedAt = System.nanoTime();
      eventually(() -> assertThat(other.api.get("/v1/jobs/elsewhere").statusCode()).isEqualTo(200));
      eventually(() -> assertThat(ledger.starts("at-home")).hasSize(ranAtHome ? 2 : 1));
      Rig.report("in a site that is cut off, a dead home's jobs moved again", diedAt);

      ledger.release("elsewhere", "at-home");
      assertThat(other.api.awaitState("elsewhere", JobState.SUCCEEDED))
          .returns(standby, Job::home)
          .returns(1, Job::attempt);
      assertThat(ledger.finishes("elsewhere"))
          .as("the same process")
          .isEqualTo(ledger.starts("elsewhere"));
      assertThat(other.api.awaitState("tasks", JobState.SUCCEEDED).tasks())
          .isEqualTo(Map.of("succeeded", 6L));
      other.api.awaitState("reads", JobState.SUCCEEDED);
      assertThat(other.api.get("/v1/jobs/reads/outputs/all").body())
          .asString(UTF_8)
          .isEqualTo("uploaded once\nmade\nthe value");
      assertThat(other.api.get("/v1/jobs/made/outputs/out?home=home").body())
          .asString(UTF_8)
          .isEqualTo("made\n");
      assertThat(rig.run(other, "schedule", "list").succeeded().out()).contains("nightly", standby);
      assertThat(rig.run(other, "nodes").succeeded().out())
          .contains("home was taken over by " + standby);

      lan.heal();
      hub.awaitSees(hub, north.get(1), witness);
      rig.run(hub, "revoke", "home").succeeded();
      assertThat(hub.api.jobs())
          .extracting(Job::id)
          .containsExactlyInAnyOrder("made", "elsewhere", "at-home", "reads", "tasks");
    }
  }

  @Test
  void aHomeThatWasCutOffIsFencedAndHandsInWhatItAloneKnew() throws Exception {
    try (Lan lan = new Lan();
        Rig rig = new Rig(scratch)) {
      Ledger ledger = rig.ledger;
      List<Lan.Host> hosts = List.of(lan.newHost(), lan.newHost(), lan.newHost());
      String join =
          "join: ['%s:5701', '%s:5701']".formatted(hosts.get(0).address(), hosts.get(1).address());
      List<Victim> site = new ArrayList<>();
      for (Lan.Host host : hosts) {
        site.add(
            rig.on(
                    host,
                    "node",
                    "n" + site.size(),
                    join,
                    "slots: 1",
                    "timeouts: {takeOverAfter: 1s}")
                .launch());
      }
      for (Victim node : site) {
        node.awaitReady();
      }
      Victim[] all = site.toArray(Victim[]::new);
      Rig.awaitAllSeeAll(all);
      Victim home = site.get(2);
      Victim other = site.get(1);
      String standby = home.awaitStandby();
      home.api.submit(
          ledger.job("running", Ledger.WAIT).require("node", home.name).preemptible(false));
      eventually(() -> assertThat(ledger.starts("running")).hasSize(1));
      home.api.submit(ledger.job("waiting", ":").require("node", home.name));
      home.api.submit(ledger.job("dependent", ":").after("running"));

      lan.cutOff(hosts.get(2));
      eventually(
          () ->
              assertThat(home.api.job("waiting").reason())
                  .contains("cannot tell whether its standby"));
      ledger.release("running");
      Job alone = home.api.submit(ledger.job("alone", ":"));
      home.api.awaitState("alone", JobState.SUCCEEDED);
      eventually(() -> assertThat(other.api.get("/v1/jobs/running").statusCode()).isEqualTo(200));

      assertThat(alone.copies()).isOne();
      assertThat(home.api.offer(ledger.job("insists", ":").copies(2).build()).statusCode())
          .isEqualTo(503);
      assertThat(home.api.job("running").state().isFinal())
          .as("the home shows no ending that its standby lacks")
          .isFalse();
      assertThat(ledger.starts("waiting")).isEmpty();

      lan.heal();
      Rig.awaitAllSeeAll(all);
      assertThat(rig.checkLedger(home))
          .extracting(Job::id, Job::home, Job::state, Job::attempt)
          .containsExactlyInAnyOrder(
              tuple("running", standby, JobState.SUCCEEDED, 1),
              tuple("waiting", standby, JobState.SUCCEEDED, 1),
              tuple("dependent", standby, JobState.SUCCEEDED, 1),
              tuple("alone", home.name, JobState.SUCCEEDED, 1));
      assertThat(
              home.api
                  .offer(ledger.job("waiting", ":").require("node", home.name).build())
                  .statusCode())
          .as("a job that is sent again")
          .isEqualTo(200);
      home.awaitStandby();
    }
  }

  @Test
  void withoutAMajorityOneCommandTakesOverAndSaysWhatItRisks() throws Exception {
    try (Rig rig = new Rig(scratch)) {
      Ledger ledger = rig.ledger;
      Victim left = rig.node("left", "slots: 2", "timeouts: {takeOverAfter: 1s}").start();
      Victim dead = rig.node("dead", "slots: 2").start(left.joinFlag());
      dead.awaitStandby();
      dead.api.submit(ledger.job("running", Ledger.WAIT).require("node", "left"));
      dead.api.submit(ledger.job("retryable", ":").require("kind", "rare").retries(1));
      dead.api.submit(ledger.job("once", ":").require("kind", "rare"));
      eventually(() -> assertThat(ledger.starts("running")).hasSize(1));
      assertThat(rig.run(left, "takeover", "dead").err()).contains("dead is up");

      dead.destroy();
      eventually(() -> assertThat(left.api.self().note()).contains("run 'edgewise takeover dead'"));
      assertThat(left.api.get("/v1/jobs/running").statusCode()).isEqualTo(503);
      String said = rig.run(left, "takeover", "dead").succeeded().out();
      ledger.release("running");

      assertThat(said).contains("left has taken over dead's jobs", "Risk: No majority vouches");
      assertThat(left.api.awaitState("running", JobState.SUCCEEDED).attempt()).isOne();
      assertThat(left.api.job("retryable"))
          .returns(JobState.QUEUED, Job::state)
          .returns(2, Job::attempt);
      assertThat(left.api.job("once")).returns(JobState.LOST, Job::state);
      assertThat(rig.run(left, "rerun", "once").succeeded().out()).contains("once.rerun1");
      assertThat(rig.run(left, "audit", "--action=node").succeeded().out())
          .contains("node.takeover");
    }
  }

  @Test
  void theJobsOfALoneNodeThatIsRevokedGoOnAtAnotherSite() throws Exception {
    try (Rig rig = new Rig(scratch)) {
      Ledger ledger = rig.ledger;
      Victim hub = rig.coordinator("hub", "site: cloud", "slots: 2").start();
      Victim lone = rig.node("lone", "site: field", "slots: 2").start(hub.invitationFlag("field"));
      assertThat(lone.awaitStandby()).isEqualTo("hub");
      lone.api.submit(ledger.job("done", ":").copies(2));
      lone.api.awaitState("done", JobState.SUCCEEDED);
      lone.api.submit(ledger.job("once", Ledger.WAIT).require("node", "lone"));
      lone.api.submit(ledger.job("confined", Ledger.WAIT).stay(JobSpec.Stay.SITE).retries(1));
      assertThat(
              lone.api
                  .submit(ledger.job("later", ":").require("node", "none").retries(1).copies(2))
                  .copies())
          .isEqualTo(2);

      lone.destroy();
      rig.run(hub, "revoke", "lone").succeeded();

      eventually(
          () ->
              assertThat(hub.api.jobs())
                  .extracting(Job::id, Job::state)
                  .containsExactlyInAnyOrder(
                      tuple("done", JobState.SUCCEEDED),
                      tuple("once", JobState.LOST),
                      tuple("confined", JobState.LOST),
                      tuple("later", JobState.QUEUED)));
    }
  }
}
