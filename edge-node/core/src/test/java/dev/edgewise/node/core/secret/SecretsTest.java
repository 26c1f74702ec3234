package dev.edgewise.node.core.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.SecretInfo;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.Protocol;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How secrets spread, change and go, in simulated time. */
class SecretsTest {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final Duration NOTICED = Duration.ofSeconds(15);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a");
  private final SimNode b = fleet.start("b");
  private final SimNode c = fleet.start("c");
  private int jobs;

  @BeforeEach
  void useTheCodec() {
    fleet.network.encodes = true;
  }

  @Test
  void valueGoesFromWhereItWasPutToTheWorkerAndNowhereElse() {
    put(a, "one");

    assertThat(valueSeen(b, c)).isEqualTo("one");

    assertThat(Stream.of(a, b, c).filter(SecretsTest::hasValueOnDisk)).containsExactly(a, c);
    assertThat(b.job("j1").spec().env()).isEmpty();
    assertThat(list(b).items())
        .extracting(SecretInfo::name, SecretInfo::node)
        .containsExactly(tuple("db", "a"));
  }

  @Test
  void everyWorkerOfAGangGetsIt() {
    put(a, "one");

    b.submit(job("gang").workers(3));
    fleet.time.runFor(Duration.ofSeconds(1));
    fleet.settle(LONG);

    assertThat(fleet.starts("gang"))
        .extracting(start -> start.env().get("DB"))
        .containsExactly("one", "one", "one");
  }

  @Test
  void rentedMachineGetsItAndAnotherSchedulerDoesNot() {
    SimNode hub =
        fleet.start(
            "hub",
            settings -> {
              settings.coordinator = "hub";
              settings.cloudTiers = true;
            });
    put(a, "one");

    hub.submit(job("rented").require("tier", "machines"));
    hub.submit(job("task").require("tier", "tasks"));
    fleet.time.runFor(Duration.ofSeconds(30));

    assertThat(fleet.starts("rented").get(0).env()).containsEntry("DB", "one");
    assertThat(fleet.starts("task")).isEmpty();
    assertThat(hub.job("task").reason()).contains("takes no secrets");
  }

  @Test
  void unknownNameAndAnotherTenantsAreRefused() {
    put(a, "one");

    assertThatThrownBy(() -> submit("default", job("x").secret("OTHER", "typo")))
        .hasMessageContaining("the tenant default has no secret 'typo'");
    assertThatThrownBy(() -> submit("lab", job("y")))
        .hasMessageContaining("the tenant lab has no secret 'db'");
  }

  @Test
  void jobWaitsWithAReasonForASecretThatWasPutAcrossACut() {
    Runnable heal = cutOff(a);
    assertThat(put(a, "one").unreachable()).containsExactly("b", "c");

    b.submit(job("waits").require("node", "b"));
    fleet.time.runFor(NOTICED);
    assertThat(b.whereIs("waits")).contains("secret 'db'", "no answer from a");
    heal.run();
    fleet.settle(LONG);

    assertThat(fleet.starts("waits").get(0).env()).containsEntry("DB", "one");
  }

  @Test
  void nodesThatAreCutOffShareTheLatestValueOfASecretThatOneOfThemUsed() {
    put(a, "one");
    assertThat(valueSeen(b, b)).isEqualTo("one");
    put(a, "two");
    fleet.time.runFor(Duration.ofSeconds(1));

    cutOff(a);
    restart(b);

    assertThat(valueSeen(c, c)).isEqualTo("two");
  }

  @Test
  void laterPutWinsWhateverTheClocksSay() {
    a.settings.clockSkewMicros = Duration.ofDays(400).toNanos() / 1_000;
    put(a, "one");
    a.crash();
    put(b, "two");

    restart(a);

    assertThat(valueSeen(a, a)).isEqualTo("two");
  }

  @Test
  void removalReachesANodeThatWasAwayAndItsCopyDoesNotComeBack() {
    put(a, "one");
    assertThat(valueSeen(c, c)).isEqualTo("one");
    c.crash();
    assertThat(remove(b).unreachable()).containsExactly("c");
    restart(a);
    restart(b);

    restart(c);

    assertThat(List.of(a, b, c)).noneMatch(SecretsTest::hasValueOnDisk);
    assertThat(List.of(a, b, c)).allMatch(node -> list(node).items().isEmpty());
  }

  @Test
  void queuedJobsGetTheNewValueOrFailOnceItIsRemoved() {
    put(a, "one");
    b.submit(
        SimDriver.job("first", Duration.ofSeconds(5), 0).require("node", "b").preemptible(false));
    fleet.time.runFor(Duration.ofSeconds(1));
    b.submit(job("renewed").require("node", "b"));
    b.submit(job("doomed").require("node", "b").estimate(Duration.ofHours(1)));
    fleet.time.runFor(Duration.ofSeconds(1));

    put(a, "two");
    assertThat(fleet.time.runUntil(() -> !fleet.starts("renewed").isEmpty(), LONG)).isTrue();
    remove(a);
    fleet.settle(LONG);

    assertThat(fleet.starts("renewed").get(0).env()).containsEntry("DB", "two");
    assertThat(b.job("doomed"))
        .returns(JobState.FAILED, Job::state)
        .returns("the secret 'db' was removed", Job::reason);
  }

  @Test
  void drainHandsValuesOnAlsoWhenTheHeirDrainsAtOnce() {
    put(a, "one");

    a.drain();
    b.drain();
    fleet.time.runFor(NOTICED);

    assertThat(List.of(a.drain().done(), b.drain().done())).containsOnly(true);
    assertThatThrownBy(() -> put(a, "late")).hasMessageContaining("draining");
    a.crash();
    b.crash();
    assertThat(valueSeen(c, c)).isEqualTo("one");
    assertThat(list(c).items()).extracting(SecretInfo::node).containsExactly("c");
  }

  @Test
  void olderNodesAreNotAskedAndCannotInherit() {
    for (SimNode old : List.of(b, c)) {
      old.settings.protocol = new Protocol(2, 2, Protocol.CURRENT.capabilities());
      restart(old);
    }

    assertThat(put(a, "one").unreachable()).isEmpty();
    a.drain();
    fleet.time.runFor(NOTICED);

    assertThat(b.notes().all()).noneMatch(note -> note.topic().startsWith("secret"));
    assertThat(a.drain().done()).isFalse();
    assertThat(a.drain().obstacle()).contains("need an upgrade");
  }

  @Test
  void valueThatNoKeyOpensFailsTheJobUntilTheKeyIsBack() {
    put(a, "one");
    String key = a.settings.secretsKey;
    a.settings.secretsKey = "another";
    restart(a);

    b.submit(job("lost"));
    fleet.settle(LONG);
    assertThat(b.job("lost").reason()).contains("no node holds the value of the secret 'db'");

    a.settings.secretsKey = key;
    restart(a);
    assertThat(valueSeen(b, b)).isEqualTo("one");
  }

  @Test
  void tenantsLimitCountsOnlySecretsThatExist() {
    b.crash();
    c.crash();
    fleet.time.runFor(NOTICED);
    put(a, "one");
    IntStream.range(1, 256).forEach(number -> put(a, "s" + number, "x"));

    assertThatThrownBy(() -> put(a, "more", "x"))
        .hasMessageContaining("256 secrets for one tenant");
    put(a, "two");
    remove(a);
    put(a, "more", "x");
  }

  /**
   * Changes race with cuts, losses and crashes. No node may ever go back to a value that it left.
   */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void nodesAgreeAfterAStormAndNoOldValueReturns(long seed) {
    Random random = new Random(seed);
    List<SimNode> nodes = List.of(a, b, c);
    Map<SimNode, List<String>> held = new HashMap<>();
    Deque<Runnable> heals = new ArrayDeque<>();
    fleet.network.lossRate = 0.1;
    fleet.network.repeatRate = 0.1;
    fleet.network.stragglerRate = 0.05;
    for (int step = 0; step < 80; step++) {
      SimNode node = nodes.get(random.nextInt(nodes.size()));
      Secrets secrets = node.core().secrets();
      switch (random.nextInt(8)) {
        case 0 -> heals.add(fleet.isolate(node));
        case 1, 2 -> Optional.ofNullable(heals.poll()).ifPresent(Runnable::run);
        case 3 -> secrets.remove("default", "db", Reply.ignored());
        case 4 -> {
          node.crash();
          node.settings.clockSkewMicros = random.nextLong(-100_000_000, 100_000_000);
          node.start();
        }
        default -> secrets.put("default", "db", new SecretValue("v" + step), Reply.ignored());
      }
      fleet.time.runFor(Duration.ofMillis(random.nextInt(3_000)));
      nodes.forEach(each -> track(each, held.computeIfAbsent(each, first -> new ArrayList<>())));
    }
    heals.forEach(Runnable::run);
    fleet.network.lossRate = 0;
    fleet.network.stragglerRate = 0;
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(nodes.stream().map(SecretsTest::catalogueOnDisk).distinct()).hasSize(1);
    assertThat(held.values()).allSatisfy(values -> assertThat(values).doesNotHaveDuplicates());
    if (!list(a).items().isEmpty()) {
      assertThat(nodes.stream().map(node -> valueSeen(node, node)).distinct()).hasSize(1);
    }
  }

  /** Adds the version that is on a node's disk, if that has changed. */
  private static void track(SimNode node, List<String> versions) {
    String version = catalogueOnDisk(node).at("/entries/0/version").toString();
    if (version.isEmpty()) {
      versions.add("none " + versions.size());
    } else if (versions.isEmpty() || !versions.get(versions.size() - 1).equals(version)) {
      versions.add(version);
    }
  }

  private static JsonNode catalogueOnDisk(SimNode node) {
    return node.notes().under(new Topic<>("secret-names", JsonNode.class)).stream()
        .map(names -> names.get("catalogue"))
        .findFirst()
        .orElse(Wire.mapper().missingNode());
  }

  private static boolean hasValueOnDisk(SimNode node) {
    return node.notes().all().stream().anyMatch(note -> note.topic().equals("secret"));
  }

  private void submit(String tenant, JobSpec.Builder job) {
    b.<Accepted>await(reply -> b.core().submit(tenant, job.build(), reply));
  }

  private Runnable cutOff(SimNode node) {
    Runnable heal = fleet.isolate(node);
    fleet.time.runFor(NOTICED);
    return heal;
  }

  private void restart(SimNode node) {
    node.crash();
    node.start();
    fleet.time.runFor(NOTICED);
  }

  private String valueSeen(SimNode home, SimNode worker) {
    String id = "j" + ++jobs;
    home.submit(job(id).require("node", worker.name));
    fleet.time.runFor(NOTICED);
    assertThat(home.job(id).state()).isEqualTo(JobState.SUCCEEDED);
    return fleet.starts(id).get(0).env().get("DB");
  }

  private static JobSpec.Builder job(String id) {
    return SimDriver.job(id, Duration.ofSeconds(1), 0).secret("DB", "db");
  }

  private static SecretInfo.Changed put(SimNode node, String value) {
    return put(node, "db", value);
  }

  private static SecretInfo.Changed put(SimNode node, String name, String value) {
    return node.await(
        reply -> node.core().secrets().put("default", name, new SecretValue(value), reply));
  }

  private static SecretInfo.Changed remove(SimNode node) {
    return node.await(reply -> node.core().secrets().remove("default", "db", reply));
  }

  private static SecretInfo.Listing list(SimNode node) {
    return node.await(reply -> node.core().secrets().list(null, reply));
  }
}
